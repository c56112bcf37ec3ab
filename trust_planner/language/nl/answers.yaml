# Answers to questions. An {action} is an infinitive.

# Grammar
ask_prepositions: naar van bij in op via door met
ask_past: "{action}"
ask_past_forms: ""
ask_conjunctions: en of dan
ask_something: iets
ask_quoted: ‘{words}’
ask_yes: Ja.
ask_no: Nee.
ask_percent: "{number} procent"
ask_just_now: zojuist
ask_period_ever: tot nu toe
ask_period_hour: in het afgelopen uur
ask_period_day: in de afgelopen 24 uur
ask_period_week: in de afgelopen zeven dagen
ask_period_today: vandaag
ask_period_morning: vanochtend
ask_period_yesterday: gisteren
ask_period_with: "{period} met {name}"
ask_period_with_doors: "{period} met deuren"
ask_more_seconds: duurt ongeveer {amount} langer
ask_more_metres: is ongeveer {amount} langer
ask_more_cost: kost {amount} meer

# Infinitives
ask_task_at: bij {place} {action}
ask_do_go_to: naar {place} gaan
ask_do_go_by: via {place} gaan
ask_do_go_between: tussen {one} en {other} rijden
ask_do_leave: "{place} verlaten"
ask_do_set_out: aan mijn laatste opdracht beginnen
ask_do_use: "{name} nemen"
ask_do_handle: iets met {thing} doen
ask_do_move: rondrijden
ask_do_otherwise: een andere weg nemen
ask_do_this_way: langs deze weg {action}
ask_do_on_the_way: op weg naar {stop} {action}
ask_do_first: eerst {action}
ask_do_later: later {action}
ask_do_before: eerst {first} en dan {second}

# What it does not answer
ask_unknown: Daar kan ik geen antwoord op geven.
ask_unknown_words: Daar kan ik geen antwoord op geven, want ik weet niets over {words}.
ask_unknown_or_private: Dat weet ik niet, of ik mag het alleen aan het personeel vertellen.
ask_examples: U kunt vragen waar ik heen ga, wat ik gedaan heb, wanneer ik klaar ben, of waarom ik een weg niet neem.
ask_which: Bedoelt u {names}?
ask_which_is_yours: Ik weet niet wat van u is. Waar wacht u op?
ask_which_place: Ik weet niet waar u bent. Welke plek bedoelt u?
ask_too_hard: Dat kon ik niet op tijd uitrekenen.
ask_not_now: Dat kan ik nu even niet uitrekenen. Vraag het zo nog eens.

# doing and stopped
ask_no_errand: Ik heb op dit moment geen opdracht.
ask_errands_on_hold: Ik heb een opdracht waaraan ik nog niet begonnen ben.
ask_gave_up_last: Mijn laatste opdracht moest ik opgeven.
ask_doing_task: Ik moet nu {action}.
ask_on_my_way: Ik ben op weg naar {stop}.
ask_on_my_way_to: Ik ben op weg naar {stop}, en zal daar {action}.
ask_on_my_way_for: Ik ben onderweg, en zal {action}.
ask_errand_also: Deze opdracht is ook voor {things}.
ask_not_held_up: Voor zover ik weet houdt niets mij op.
ask_standing_to: Ik sta stil, want ik moet {action}.
ask_need_no_help: Ik heb geen hulp nodig, dank u.
ask_waiting_since: Ik wacht al {duration}.
ask_wait_immobile: Ik kan niet bewegen. Wilt u kijken of mijn noodstop is ingedrukt?
ask_wait_no_headway: Ik kan er niet langs. Wilt u ruimte voor mij maken?
ask_wait_no_way: Ik kan niet verder, en wacht tot ik het opnieuw kan proberen.
ask_wait_retry: Een stap is mislukt, en ik wacht tot ik het opnieuw kan proberen.
ask_wait_failed: Een stap is mislukt, dus ik zoek een andere weg.
ask_wait_software: Ik wacht op een deel van mijn software.
ask_wait_moved: Misschien ben ik verplaatst, dus ik zoek eerst mijn plek terug.
ask_wait_planning: Ik ben mijn route aan het bepalen.
ask_wait_cancelled: Mijn opdracht is geannuleerd, en ik maak alleen deze stap nog af.
ask_wait_other: Ik moet wachten voordat ik verder kan.

# state
ask_i_am_at: Ik ben bij {place}.
ask_i_am_between: Ik ben tussen {origin} en {destination}.
ask_on_floor: op de {floor}
ask_on_numbered_floor: op {floor}
ask_floor: Dat is {floor}.
ask_floor_unknown: Ik weet niet op welke verdieping dat is.
ask_next_to: U vindt {place} naast {others}.
ask_place_unknown: De weg naar {place} kan ik u niet wijzen.
ask_carrying: Ik heb {things} bij me.
ask_carrying_nothing: Ik heb niets bij me.
ask_thing_at: Voor zover ik weet vindt u {thing} bij {place}.
ask_thing_unknown: Ik weet niet waar u {thing} kunt vinden.
ask_no_longer_on_board: Ik heb dat niet meer bij me, en weet niet waar het is.
ask_lies_there: Bij {place} weet ik van {things}.
ask_nothing_there: Over wat er bij {place} ligt kan ik u niets vertellen.
ask_battery: Mijn accu staat op {level}.
ask_battery_enough: Dat is genoeg voor deze opdracht.
ask_battery_will_charge: Tijdens deze opdracht laad ik hem op.
ask_battery_unknown: Ik weet niet hoe vol mijn accu is.
ask_as_far_as_i_know: "Dit is wat ik weet: {fact}."
ask_not_so_there: Voor zover ik weet geldt dat niet voor {place}.
ask_no_such_place: Ik ken geen plek waar dat zo is.
ask_nothing_bars: Voor zover ik weet is er niets mis met {place}.
ask_condition_unknown: Dat kan ik u niet zeggen. U kunt vragen of ik daar langs kan.

# did
ask_did: "Dit heb ik gedaan: {action}."
ask_did_at: "Dit heb ik {when} gedaan: {action}."
ask_did_once: "Dit heb ik {period} één keer gedaan: {action}."
ask_did_times: "Dit heb ik {period} {count} keer gedaan: {action}."
ask_did_these: "Dit heb ik {period} gedaan: {actions}."
ask_did_many: "Ik heb {period} {count} taken gedaan. De laatste waren: {actions}."
ask_did_many_such: "Ik heb {period} {count} van zulke taken gedaan. De laatste waren: {actions}."
ask_did_nothing: Ik heb {period} geen taak afgemaakt.
ask_did_not: "Volgens mijn gegevens heb ik dit niet gedaan: {action}."
ask_did_not_during: "Dit heb ik {period} niet gedaan: {action}."
ask_not_yet: Ik moet nog {action}.
ask_nothing_left_but_unfinished: Daarvan hoef ik niets meer te doen, maar enkele eerdere opdrachten zijn geannuleerd of opgegeven.
ask_again_to_come: Ik moet dat nog een keer doen, en dat is nog niet gebeurd.
ask_time_unknown: Hoe laat dat was, weet ik niet.
ask_been_to: Ik was het laatst bij {places}.
ask_been_nowhere: Ik ben {period} nergens geweest.
ask_errand_done: Ik heb {period} één opdracht afgemaakt.
ask_errands_done: Ik heb {period} {count} opdrachten afgemaakt.
ask_took: "Dit duurde {duration}: {action}."
ask_took_in_all: "Vanaf mijn vertrek duurde dit {duration}: {action}."
ask_is_estimate: Dat is een schatting.
ask_duration_unknown: Hoe lang dat duurde, weet ik niet.

# trouble
ask_trouble_none: Er is {period} niets misgegaan.
ask_trouble_one: Er is {period} één ding te melden.
ask_trouble_two: Er zijn {period} twee dingen te melden, het laatste eerst.
ask_trouble_many: Er zijn {period} {count} dingen te melden. Dit zijn de laatste twee.
ask_trouble_failed: "{when} kon ik niet {action}."
ask_trouble_news: "{when} hoorde ik dit: {news}"
ask_trouble_wait: "{when} moest ik {duration} wachten, {cause}."
ask_trouble_gave_up: "{when} moest ik een opdracht opgeven."
ask_trouble_gave_up_on: "{when} moest ik de opdracht voor {names} opgeven."
ask_waited_immobile: omdat ik niet kon bewegen
ask_waited_no_way: omdat ik niet verder kon
ask_waited_retry: voordat ik een stap opnieuw probeerde
ask_waited_software: op een deel van mijn software
ask_waited_moved: terwijl ik mijn plek terugzocht
ask_waited_other: voordat ik verder kon

# will
ask_will: Ik zal {action}.
ask_will_not: "Dit staat niet in mijn plan: {action}."
ask_not_on_this_errand: "Voor deze opdracht staat dit niet in mijn plan: {action}."
ask_no_plan_now: Dat kan ik niet zeggen, want ik heb nu geen plan.
ask_not_asked: Het hoort niet bij mijn opdracht.
ask_next_stop: Mijn volgende stop is {stop}.
ask_ends_with: Als laatste zal ik {action}.
ask_first_i_will: Eerst zal ik {action}.
ask_after_that: Daarna zal ik {action}.
ask_nothing_after: Daarna heb ik niets meer te doen.
ask_agenda: Ik moet nog {actions}.
ask_agenda_long: Ik heb nog {count} taken. Eerst zal ik {actions}.
ask_route: Ik ga naar {stop} via {places}.
ask_route_long: Ik ga naar {stop}, eerst via {places}.
ask_route_direct: Ik ga rechtstreeks naar {stop}.
ask_destination: De bestemming van {thing} is {place}.
ask_destination_unknown: Ik ken geen bestemming voor {thing}.
ask_errand_queued: De opdracht voor {names} wacht nog.
ask_errand_active: Ik ben bezig met de opdracht voor {names}.
ask_errand_failed: De laatste opdracht voor {names} moest ik opgeven.
ask_errand_cancelled: De laatste opdracht voor {names} is geannuleerd.
ask_only_this_errand: Ik kan alleen zeggen wanneer mijn huidige opdracht klaar is.
ask_queue_one: Er wacht nog één opdracht, die ik nog niet gepland heb.
ask_queue_many: Er wachten nog {count} opdrachten, die ik nog niet gepland heb.
ask_estimate_time: Ik schat dat het {when} zover is.
ask_estimate_length: Ik schat dat dit {duration} duurt.
ask_estimate_metres: Ik schat dat ik tot dan nog {amount} moet rijden.
ask_estimate_at_once: Ik schat dat het zo zover is.
ask_estimate_none: Wanneer kan ik niet zeggen, want ik weet niet hoe lang mijn stappen duren.
ask_estimate_waiting: Wanneer kan ik niet zeggen, want ik word opgehouden.

# why
ask_why_for: Ik wil {action}, zodat ik {purpose} kan.
ask_why_for_past: Ik wilde {action}, zodat ik {purpose} kon.
ask_why_goal: Ik wil {action}, want dat hoort bij mijn opdracht.
ask_why_goal_past: Ik wilde {action}, want dat hoorde bij mijn opdracht.
ask_why_charge: Ik wil {action}, zodat mijn accu het volhoudt.
ask_why_charge_past: Ik wilde {action}, zodat mijn accu het zou volhouden.
ask_without_no_way: Anders kan ik de opdracht niet afmaken.
ask_without_no_way_to: Ik heb geen andere weg naar {stop}.
ask_without_dearer: De beste andere weg {more}.
ask_without_as_good: Een andere weg zou even goed zijn.
ask_without_cheaper: Een andere weg zou korter zijn, maar ik koos deze voor wie toekijkt.

# why_not and why_order
ask_does: "Dat doe ik wel: ik zal {action}."
ask_cannot: Ik kan niet {action}.
ask_cannot_because: Ik kan niet {action}, want {cause}.
ask_cannot_no_way: Ik zie niet hoe ik {action} kan.
ask_no_link: Daar is geen verbinding van de soort ‘{link}’ voor.
ask_could_but: Ik zou {action} kunnen, maar dat {more}.
ask_could_too: Ik zou {action} kunnen, en dat is even goed.
ask_could_cheaper: Ik zou {action} kunnen, en dat is zelfs gunstiger.
ask_chose_cheapest: Ik nam de eerste van mijn gunstigste wegen.
ask_chose_expected: Ik koos de weg die u het minst zou verrassen, voor wat hij kost.
ask_chose_natural: Ik koos de weg die u het meest vanzelfsprekend zou vinden, voor wat hij kost.
ask_order_is: "Zo is mijn volgorde: eerst {first}, en later {second}."
ask_order_of_errands: Dringende opdrachten doe ik eerst, en de andere op volgorde van binnenkomst.
ask_order_alone: "Ik heb maar één zo'n taak: {action}."
ask_more_than_it_seems: "Dit kost mij meer moeite dan het lijkt: {action}."

# can
ask_can: Ik kan {action}.
ask_can_but_unplanned: Het staat alleen niet in mijn plan, en een vraag is voor mij geen opdracht.
ask_capacity: Ik kan er hoogstens {count} tegelijk dragen.
ask_capacity_unknown: Ik weet niet hoeveel ik kan dragen.
ask_no_limits: Ik heb geen bijzondere beperkingen te melden.
ask_more_limits: Er is meer, dus vraag gerust naar een plek of een weg.

# what_if
ask_if_no_way: Als ik niet {action} kan, kan ik mijn opdracht niet afmaken.
ask_if_same: Als ik niet {action} kan, blijft mijn plan zoals het is.
ask_if_instead: Als ik niet {action} kan, zal ik {instead}.
ask_if_dearer: Dat {more}.
ask_if_no_dearer: Dat is niet langer.
ask_if_no_plan: Dat kan ik alleen voor een plan uitrekenen.
ask_plans_within_battery: Ik plan elke opdracht zo dat mijn accu niet leegraakt.
ask_if_battery: Bij deze zou hij niet onder {level} moeten komen.
