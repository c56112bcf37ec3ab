# Answers to questions. An {action} is an infinitive.

# Grammar
ask_prepositions: zu zum zur nach in ins auf von über
ask_past: "{action}"
ask_past_forms: ""
ask_conjunctions: und oder dann
ask_something: etwas
ask_quoted: „{words}“
ask_yes: Ja.
ask_no: Nein.
ask_percent: "{number} Prozent"
ask_just_now: gerade eben
ask_period_ever: bisher
ask_period_hour: in der letzten Stunde
ask_period_day: in den letzten 24 Stunden
ask_period_week: in den letzten sieben Tagen
ask_period_today: heute
ask_period_morning: heute Vormittag
ask_period_yesterday: gestern
ask_period_with: "{period} (Thema: {name})"
ask_period_with_doors: "{period} mit Türen"
ask_more_seconds: dauert etwa {amount} länger
ask_more_metres: ist etwa {amount} länger
ask_more_cost: kostet {amount} mehr

# Infinitives
ask_task_at: am Ort „{place}“ {action}
ask_do_go_to: das Ziel „{place}“ anfahren
ask_do_go_by: über den Ort „{place}“ fahren
ask_do_go_between: den Weg zwischen „{one}“ und „{other}“ nehmen
ask_do_leave: den Ort „{place}“ verlassen
ask_do_set_out: zu meinem letzten Auftrag aufbrechen
ask_do_use: „{name}“ benutzen
ask_do_handle: „{thing}“ bearbeiten
ask_do_move: fahren
ask_do_otherwise: einen anderen Weg nehmen
ask_do_this_way: auf diesem Weg {action}
ask_do_on_the_way: auf dem Weg zum Ziel „{stop}“ {action}
ask_do_first: zuerst {action}
ask_do_later: später {action}
ask_do_before: erst {first} und dann {second}

# What it does not answer
ask_unknown: Das kann ich nicht beantworten.
ask_unknown_words: Das kann ich nicht beantworten, denn ich weiß nichts über {words}.
ask_unknown_or_private: Das weiß ich nicht, oder ich darf es nur dem Personal sagen.
ask_examples: Sie können fragen, wohin ich fahre, was ich getan habe, wann ich fertig bin, oder warum ich einen Weg nicht nehme.
ask_which: "Was ist gemeint: {names}?"
ask_which_is_yours: Ich weiß nicht, was Ihnen gehört. Worauf warten Sie?
ask_which_place: Ich weiß nicht, wo Sie sind. Welchen Ort meinen Sie?
ask_too_hard: Das konnte ich nicht rechtzeitig berechnen.
ask_not_now: Das kann ich gerade nicht berechnen. Bitte fragen Sie gleich noch einmal.

# doing and stopped
ask_no_errand: Ich habe gerade keinen Auftrag.
ask_errands_on_hold: Ich habe einen Auftrag, den ich noch nicht begonnen habe.
ask_gave_up_last: Meinen letzten musste ich aufgeben.
ask_doing_task: Ich muss jetzt {action}.
ask_on_my_way: Mein Ziel ist {stop}.
ask_on_my_way_to: Mein Ziel ist {stop}, und dort werde ich {action}.
ask_on_my_way_for: Ich bin unterwegs und werde {action}.
ask_errand_also: "Zu diesem Auftrag gehört außerdem: {things}."
ask_not_held_up: Soweit ich weiß, hält mich nichts auf.
ask_standing_to: Ich stehe, weil ich {action} muss.
ask_need_no_help: Ich brauche keine Hilfe, danke.
ask_waiting_since: Ich warte schon {duration}.
ask_wait_immobile: Ich kann mich nicht bewegen. Bitte prüfen Sie, ob mein Not-Aus gedrückt ist.
ask_wait_no_headway: Ich komme nicht vorbei. Bitte machen Sie mir Platz.
ask_wait_no_way: Ich komme nicht weiter und warte auf den nächsten Versuch.
ask_wait_retry: Ein Schritt ist fehlgeschlagen, und ich warte auf den nächsten Versuch.
ask_wait_failed: Ein Schritt ist fehlgeschlagen, also suche ich einen anderen Weg.
ask_wait_software: Ich warte auf einen Teil meiner Software.
ask_wait_moved: Vielleicht wurde ich bewegt, also suche ich zuerst meinen Platz.
ask_wait_planning: Ich plane gerade meinen Weg.
ask_wait_cancelled: Mein Auftrag wurde abgebrochen, und ich beende nur noch diesen Schritt.
ask_wait_other: Ich muss warten, bevor ich weitermachen kann.

# state
ask_i_am_at: Mein Standort ist {place}.
ask_i_am_between: Hinter mir liegt {origin}, vor mir {destination}.
ask_on_floor: "auf dieser Etage: {floor}"
ask_on_numbered_floor: auf {floor}
ask_floor: Das ist {floor}.
ask_floor_unknown: Ich weiß nicht, auf welcher Etage das ist.
ask_next_to: "{place} liegt neben diesen Orten: {others}."
ask_place_unknown: Ich kann nicht sagen, wo {place} liegt.
ask_carrying: "An Bord: {things}."
ask_carrying_nothing: Ich habe nichts an Bord.
ask_thing_at: "{thing}: Soweit ich weiß, ist der Ort {place}."
ask_thing_unknown: "{thing}: Den Ort kenne ich nicht."
ask_no_longer_on_board: Ich habe das nicht mehr dabei und weiß nicht, wo es ist.
ask_lies_there: "{place}: Dort weiß ich von Folgendem: {things}."
ask_nothing_there: "{place}: Über die Dinge dort kann ich nichts sagen."
ask_battery: Mein Akku steht bei {level}.
ask_battery_enough: Das reicht für diesen Auftrag.
ask_battery_will_charge: Ich lade ihn während dieses Auftrags.
ask_battery_unknown: Ich weiß nicht, wie voll mein Akku ist.
ask_as_far_as_i_know: "Das weiß ich: {fact}."
ask_not_so_there: "{place}: Soweit ich weiß, trifft das dort nicht zu."
ask_no_such_place: Ich kenne keinen Ort, auf den das zutrifft.
ask_nothing_bars: "{place}: Dort weiß ich von keinem Hindernis."
ask_condition_unknown: Das kann ich nicht sagen. Sie können fragen, ob ich dort fahren kann.

# did
ask_did: "Das habe ich getan: {action}."
ask_did_at: "Das habe ich {when} getan: {action}."
ask_did_once: "Das habe ich {period} einmal getan: {action}."
ask_did_times: "Das habe ich {period} {count}-mal getan: {action}."
ask_did_these: "Das habe ich {period} getan: {actions}."
ask_did_many: "Ich habe {period} {count} Aufgaben erledigt. Die letzten waren: {actions}."
ask_did_many_such: "Ich habe {period} {count} solche Aufgaben erledigt. Die letzten waren: {actions}."
ask_did_nothing: Ich habe {period} keine Aufgabe erledigt.
ask_did_not: "Laut meinen Aufzeichnungen habe ich das nicht getan: {action}."
ask_did_not_during: "Das habe ich {period} nicht getan: {action}."
ask_not_yet: Ich muss noch {action}.
ask_nothing_left_but_unfinished: Davon ist nichts mehr zu tun, aber einige frühere Aufträge wurden abgebrochen oder aufgegeben.
ask_again_to_come: Ich soll das noch einmal tun, und das steht noch aus.
ask_time_unknown: Die Uhrzeit weiß ich nicht.
ask_been_to: "Meine letzten Orte: {places}."
ask_been_nowhere: Ich war {period} nirgends.
ask_errand_done: Ich habe {period} einen Auftrag erledigt.
ask_errands_done: Ich habe {period} {count} Aufträge erledigt.
ask_took: "Das hat {duration} gedauert: {action}."
ask_took_in_all: "Ab meinem Start hat das {duration} gedauert: {action}."
ask_is_estimate: Das ist eine Schätzung.
ask_duration_unknown: Wie lange das gedauert hat, weiß ich nicht.

# trouble
ask_trouble_none: Es ist {period} nichts schiefgegangen.
ask_trouble_one: Es gibt {period} eine Sache zu melden.
ask_trouble_two: Es gibt {period} zwei Dinge zu melden, das neueste zuerst.
ask_trouble_many: Es gibt {period} {count} Dinge zu melden. Hier sind die letzten zwei.
ask_trouble_failed: "{when} konnte ich nicht {action}."
ask_trouble_news: "{when} habe ich das erfahren: {news}"
ask_trouble_wait: "{when} musste ich {duration} warten, {cause}."
ask_trouble_gave_up: "{when} musste ich einen Auftrag aufgeben."
ask_trouble_gave_up_on: "{when} musste ich einen Auftrag aufgeben: {names}."
ask_waited_immobile: weil ich mich nicht bewegen konnte
ask_waited_no_way: weil ich nicht weiterkam
ask_waited_retry: bevor ich einen Schritt wiederholte
ask_waited_software: auf einen Teil meiner Software
ask_waited_moved: während ich meinen Platz suchte
ask_waited_other: bevor ich weitermachen konnte

# will
ask_will: Ich werde {action}.
ask_will_not: "Das steht nicht in meinem Plan: {action}."
ask_not_on_this_errand: "Für diesen Auftrag ist das nicht geplant: {action}."
ask_no_plan_now: Das kann ich nicht sagen, denn ich habe gerade keinen Plan.
ask_not_asked: Es gehört nicht zu meinem Auftrag.
ask_next_stop: Mein nächster Halt ist {stop}.
ask_ends_with: Zuletzt werde ich {action}.
ask_first_i_will: Zuerst werde ich {action}.
ask_after_that: Danach werde ich {action}.
ask_nothing_after: Danach habe ich nichts mehr zu tun.
ask_agenda: Ich muss noch {actions}.
ask_agenda_long: Ich habe noch {count} Aufgaben. Zuerst werde ich {actions}.
ask_route: "Mein Ziel ist {stop}. Auf dem Weg liegen: {places}."
ask_route_long: "Mein Ziel ist {stop}. Auf dem Weg liegen zunächst: {places}."
ask_route_direct: Mein Ziel ist {stop}, und ich fahre direkt hin.
ask_destination: "{thing}: Das Ziel ist {place}."
ask_destination_unknown: "{thing}: Ich kenne kein Ziel."
ask_errand_queued: "{names}: Dieser Auftrag wartet noch."
ask_errand_active: "{names}: Dieser Auftrag läuft."
ask_errand_failed: "{names}: Den letzten Auftrag dazu musste ich aufgeben."
ask_errand_cancelled: "{names}: Der letzte Auftrag dazu wurde abgebrochen."
ask_only_this_errand: Ich kann nur sagen, wann mein jetziger Auftrag endet.
ask_queue_one: Ein weiterer Auftrag wartet, den ich noch nicht geplant habe.
ask_queue_many: "{count} weitere Aufträge warten, die ich noch nicht geplant habe."
ask_estimate_time: Ich schätze, es ist {when} so weit.
ask_estimate_length: Ich schätze, das dauert {duration}.
ask_estimate_metres: Ich schätze, bis dahin sind es noch {amount}.
ask_estimate_at_once: Ich schätze, es ist gleich so weit.
ask_estimate_none: Wann, kann ich nicht sagen, denn ich kenne die Dauer meiner Schritte nicht.
ask_estimate_waiting: Wann, kann ich nicht sagen, denn ich werde aufgehalten.

# why
ask_why_for: Ich will {action}, damit ich {purpose} kann.
ask_why_for_past: Ich wollte {action}, damit ich {purpose} konnte.
ask_why_goal: Ich will {action}, denn das gehört zu meinem Auftrag.
ask_why_goal_past: Ich wollte {action}, denn das gehörte zu meinem Auftrag.
ask_why_charge: Ich will {action}, damit mein Akku reicht.
ask_why_charge_past: Ich wollte {action}, damit mein Akku reicht.
ask_without_no_way: Sonst lässt sich der Auftrag nicht erledigen.
ask_without_no_way_to: Ich habe keinen anderen Weg zum Ziel „{stop}“.
ask_without_dearer: Der beste andere Weg {more}.
ask_without_as_good: Ein anderer Weg wäre genauso gut.
ask_without_cheaper: Ein anderer Weg wäre kürzer, aber ich habe diesen für die Zuschauenden gewählt.

# why_not and why_order
ask_does: "Doch: Ich werde {action}."
ask_cannot: Ich kann nicht {action}.
ask_cannot_because: Ich kann nicht {action}, denn {cause}.
ask_cannot_no_way: Ich sehe nicht, wie ich {action} kann.
ask_no_link: Dafür gibt es keine Verbindung der Art „{link}“.
ask_could_but: Ich könnte {action}, aber das {more}.
ask_could_too: Ich könnte {action}, und das wäre genauso gut.
ask_could_cheaper: Ich könnte {action}, und das wäre sogar günstiger.
ask_chose_cheapest: Ich habe den ersten meiner günstigsten Wege genommen.
ask_chose_expected: Ich habe den Weg gewählt, der Sie für seinen Aufwand am wenigsten überraschen sollte.
ask_chose_natural: Ich habe den Weg gewählt, der Ihnen für seinen Aufwand am natürlichsten erscheinen sollte.
ask_order_is: "So ist meine Reihenfolge: erst {first}, und später {second}."
ask_order_of_errands: Dringende Aufträge erledige ich zuerst, und die anderen der Reihe nach.
ask_order_alone: "Ich habe nur eine solche Aufgabe: {action}."
ask_more_than_it_seems: "Das ist für mich aufwendiger, als es scheint: {action}."

# can
ask_can: Ich kann {action}.
ask_can_but_unplanned: Es steht aber nicht in meinem Plan, und eine Frage ist für mich kein Auftrag.
ask_capacity: Ich kann höchstens {count} auf einmal tragen.
ask_capacity_unknown: Ich weiß nicht, wie viel ich tragen kann.
ask_no_limits: Ich habe keine besonderen Einschränkungen zu nennen.
ask_more_limits: Es gibt mehr, fragen Sie also gern nach einem Ort oder einem Weg.

# what_if
ask_if_no_way: Wenn ich nicht {action} kann, kann ich meinen Auftrag nicht beenden.
ask_if_same: Wenn ich nicht {action} kann, bleibt mein Plan, wie er ist.
ask_if_instead: Wenn ich nicht {action} kann, werde ich {instead}.
ask_if_dearer: Das {more}.
ask_if_no_dearer: Das ist nicht länger.
ask_if_no_plan: Das kann ich nur für einen Plan berechnen.
ask_plans_within_battery: Ich plane jeden Auftrag so, dass mein Akku nicht leer wird.
ask_if_battery: Bei diesem sollte er nicht unter {level} fallen.
