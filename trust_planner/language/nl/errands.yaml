# What the robot says of its errands and its route.

# Events
urgent_first: Ik heb een spoedopdracht, en ga daarna verder met deze.
other_errand_first: Ik kan er voorlopig niet door, dus ik doe eerst een andere opdracht.
errand_cancelled: Deze opdracht is geannuleerd.
still_carrying: Ik heb {things} nog bij me.
left_route: Ik ben van mijn geplande route afgeweken.

# Answers to "why not mine first?"
errand_under_way: Met die opdracht ben ik nu bezig.
errand_in_round: Die opdracht hoort bij deze ronde. Ik kies de volgorde die voor de hele ronde het beste is.
errand_behind_urgent: Een dringendere opdracht gaat voor.
errand_has_no_way: Voor die opdracht is geen weg vrij. Ik probeer het over ongeveer {duration} opnieuw.
errand_is_next: Ik doe mijn opdrachten op volgorde, en die is de volgende.
errand_in_turn: Ik doe mijn opdrachten op volgorde, en die is nummer {position} in de rij.
