# What the robot says. An {action} is an infinitive, as in: zur Küche fahren.
# An object's phrase is in the nominative, as in: der Flur. No entry needs another case.

# Grammar
locale: de_DE
definite_articles: der die das den dem
other_articles: ein eine einen einem einer mein meine etwas
common_words: der die das den dem des ein eine einen einem einer und für von vom mit aus bei zum zur
any_place: ein anderer Ort
any_thing: etwas

# Reasons
going_to: Mein Ziel ist {stop}.
going_to_not_through: Mein Ziel ist {stop}, aber {avoided} liegt nicht auf meinem Weg.
not_through: "{avoided} liegt nicht auf meinem Weg."
will: Ich werde {action}.
may_expect: Vielleicht erwarten Sie, dass ich {action} werde.
may_think_stuck: Vielleicht denken Sie, dass ich mein Ziel von hier nicht erreiche.
changes_nothing: Dieser Schritt ändert nichts.
not_cheapest: Das ist nicht mein günstigster Weg, und keine Erklärung würde daran etwas ändern.
equally_good: Beide Wege sind gleich gut.
one_of_several: "Das ginge auch: Ich habe einen anderen von mehreren guten Wegen gewählt."
suits_me_better: Dieser Weg passt mir besser, aber keine Erklärung würde Sie ihn erwarten lassen.
only_for_staff: Ich habe einen Grund, darf ihn aber nur dem Personal sagen.

# Facts that have no phrase of their own
fact_false: "es stimmt nicht: {fact}"
marked_self: ich bin als „{mark}“ vermerkt
marked_one: "{subject} ist als „{mark}“ vermerkt"
marked_several: "{subject} sind als „{mark}“ vermerkt"
unmarked_self: ich bin nicht als „{mark}“ vermerkt
unmarked_one: "{subject} ist nicht als „{mark}“ vermerkt"
unmarked_several: "{subject} sind nicht als „{mark}“ vermerkt"

# Events
could_not: Ich konnte nicht {action}.
could_not_that_way: Ich wollte auf diesem Weg {action}, aber es ging nicht.
way_blocked: "Ein Weg ist versperrt: {origin} und {destination} sind getrennt."
turning_back: Ich kehre um.
going_to_charge: Ich fahre meinen Akku laden.
charging: Ich lade meinen Akku.
waiting_for_step: Ich warte, bis ich {action} kann.
waiting_no_headway: Ich komme nicht vorbei. Bitte machen Sie mir Platz.
waiting_immobile: Ich kann mich nicht bewegen. Bitte prüfen Sie, ob mein Not-Aus gedrückt ist.
waiting_for_software: Ich warte auf einen Teil meiner Software. Wenn das andauert, sagen Sie es bitte dem Personal.
waiting_for_a_way: Ich komme nicht weiter. Bis zum nächsten Versuch warte ich etwa {duration}.
no_way: Ich sehe keinen Weg, diesen Auftrag zu beenden.
stop_out_of_time: Ich muss anhalten, weil ich nicht rechtzeitig einen Weg gefunden habe.
stop: Ich muss anhalten.
obstacle: "{fact}."
please_help: Ich brauche Hilfe vom Personal.
