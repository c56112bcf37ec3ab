# The watcher's page.
page_title: Was der Roboter tut
page_made_by: Erstellt mit trust_planner {version}.

# The errand
page_idle: Der Roboter hat gerade keinen Auftrag.
page_planning: Der Roboter überlegt, was er als Nächstes tut.
page_waiting: Der Roboter wartet seit {time}.
page_step_failed: Etwas kam dazwischen, und der Roboter sucht einen anderen Weg.
page_finished: Der Auftrag ist erledigt.
page_gave_up: Der Roboter hat vor dem Ende seines Auftrags angehalten.
page_not_running: Der Roboter meldet sich nicht. Was er gerade tut, ist unbekannt.
page_last_known: "Letzter Standort um {time}: {place}."
page_next_stop: "Nächster Halt des Roboters: {place}."
page_now: "Jetzt: {action}."
page_coming_from: "Letzter Standort: {place}."
page_said: "Um {time} sagte er: „{words}“"
page_map: Eine Karte.
page_map_where: "Standort des Roboters: {place}."
page_map_north: N
page_map_floor: Etage {floor}.
page_map_robot: R ist der Roboter.
page_map_done: Die Pfeile sind sein bisheriger Weg.
page_map_start: Am Quadrat hat er begonnen.
page_map_ahead: Die Punkte sind sein Plan.

# Taps
page_react: Hat Sie etwas überrascht?
page_step_now: "Jetzt: {action}"
page_just_before: "Kurz davor: {action}"
page_surprised: Das hat mich überrascht
page_expected: "Ich hatte erwartet:"
page_you_expected: "Sie hatten erwartet: {action}."
page_thanks: Danke. Ich werde daran denken.
page_failed: "Das hat nicht geklappt: {cause}"
page_reload: Das passt nicht mehr. Bitte laden Sie die Seite neu.
page_close: Schließen
page_one_moment: Einen Moment…
page_not_sent: Das hat den Roboter vielleicht nicht erreicht. Bitte versuchen Sie es noch einmal.
page_no_connection: Keine Verbindung zum Roboter. Diese Seite ist vielleicht veraltet. Neuer Versuch…
page_link_invalid: Dieser Link gilt nicht mehr.

# Questions
page_ask_heading: Fragen Sie den Roboter
page_why_not: Warum nicht {name}?
page_ask_label: Ihre Frage, zum Beispiel „Wohin fährst du?“
page_ask: Fragen
page_nobody_to_ask: Der Roboter kann gerade nicht gefragt werden.
page_did_you_know: Wussten Sie das über mich?
page_knew: Ja, das wusste ich
page_did_not_know: Nein, das wusste ich nicht

# What the robot believes
page_belief_heading: Was Sie nach Ansicht des Roboters wissen
page_knows_you_as: Er kennt Sie als
page_estimates: Das sind seine Schätzungen, nach dem, was Sie gesehen und gesagt haben.
page_guesses: Er hat nichts über Sie gespeichert. Dies sind seine Annahmen für Fremde.
page_probably: Das wissen Sie wohl
page_perhaps: Das wissen Sie vielleicht
page_probably_not: Das wissen Sie wohl nicht

# Records
page_records_heading: Ihre Daten
page_download: Herunterladen, was ich gesehen und gesagt habe
page_forget: Vergiss mich
page_forget_warning: Das löscht alles, was der Roboter über Sie gespeichert hat, und lässt sich nicht rückgängig machen. Danach speichert er nichts mehr über Sie, bis Sie ihn darum bitten.
page_forget_confirm: Ja, meine Daten löschen
page_forgotten: Ich habe Sie vergessen und speichere nichts mehr über Sie.
page_unrecorded: Der Roboter speichert nichts über Sie, wie Sie es gewünscht haben.
page_record_again: Wieder speichern
page_recorded_again: Von jetzt an merke ich mir, was Sie gesehen und gehört haben.
