# What the robot says of its errands and its route.

# Events
urgent_first: Ich habe einen dringenden Auftrag und mache danach mit diesem weiter.
other_errand_first: Ich komme vorerst nicht weiter und erledige zuerst einen anderen Auftrag.
errand_cancelled: Dieser Auftrag wurde abgesagt.
still_carrying: "Noch an Bord: {things}."
left_route: Ich bin von meinem geplanten Weg abgekommen.

# Answers to "why not mine first?"
errand_under_way: Diesen Auftrag erledige ich gerade.
errand_in_round: Der Auftrag gehört zu dieser Runde. Ich fahre die Ziele in der Reihenfolge an, die für die ganze Runde am besten ist.
errand_behind_urgent: Ein dringenderer Auftrag geht vor.
errand_has_no_way: Für diesen Auftrag ist kein Weg frei. Bis zum nächsten Versuch warte ich etwa {duration}.
errand_is_next: Ich erledige meine Aufträge der Reihe nach, und dieser ist der nächste.
errand_in_turn: Ich erledige meine Aufträge der Reihe nach, und dieser wartet an Stelle {position}.
