# What the robot says. An {action} is an infinitive, as in: naar de keuken rijden.

# Grammar
locale: nl_NL
definite_articles: de het
other_articles: een mijn iets
common_words: het een mijn voor van met uit bij aan naar zijn haar hun onze
any_place: een andere plek
any_thing: iets

# Reasons
going_to: Ik ga naar {stop}.
going_to_not_through: Ik ga naar {stop}, maar niet via {avoided}.
not_through: Ik ga niet via {avoided}.
will: Ik ga {action}.
may_expect: "Misschien verwacht u iets anders: {action}."
may_think_stuck: Misschien denkt u dat ik mijn doel vanaf hier niet kan bereiken.
changes_nothing: Deze stap verandert niets.
not_cheapest: Dit is niet mijn gunstigste weg, en geen uitleg zou dat veranderen.
equally_good: Beide wegen zijn even goed.
one_of_several: "Dat kan ook: ik heb een andere van meerdere goede wegen gekozen."
suits_me_better: Deze weg past mij beter, maar met geen enkele uitleg zou u hem verwachten.
only_for_staff: Ik heb een reden, maar die mag ik alleen aan het personeel vertellen.

# Facts that have no phrase of their own
fact_false: "dit klopt niet: {fact}"
marked_self: ik sta genoteerd als ‘{mark}’
marked_one: "{subject} staat genoteerd als ‘{mark}’"
marked_several: "{subject} staan genoteerd als ‘{mark}’"
unmarked_self: ik sta niet genoteerd als ‘{mark}’
unmarked_one: "{subject} staat niet genoteerd als ‘{mark}’"
unmarked_several: "{subject} staan niet genoteerd als ‘{mark}’"

# Events
could_not: Ik kon niet {action}.
could_not_that_way: Ik wilde zo {action}, maar dat lukte niet.
way_blocked: De weg van {origin} naar {destination} is versperd.
turning_back: Ik keer om.
going_to_charge: Ik ga mijn accu opladen.
charging: Ik ben mijn accu aan het opladen.
waiting_for_step: Ik wil {action}, en moet daar even op wachten.
waiting_no_headway: Ik kan er niet langs. Wilt u ruimte voor mij maken?
waiting_immobile: Ik kan niet bewegen. Wilt u kijken of mijn noodstop is ingedrukt?
waiting_for_software: Ik wacht op een deel van mijn software. Duurt het lang, meld het dan aan het personeel.
waiting_for_a_way: Ik kan niet verder, en probeer het over ongeveer {duration} opnieuw.
no_way: Ik zie geen manier om deze opdracht af te maken.
stop_out_of_time: Ik moet stoppen, want ik heb niet op tijd een weg gevonden.
stop: Ik moet stoppen.
obstacle: "{fact}."
please_help: Ik heb hulp nodig van het personeel.
