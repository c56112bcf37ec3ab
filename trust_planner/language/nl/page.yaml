# The watcher's page.
page_title: Wat de robot doet
page_made_by: Gemaakt met trust_planner {version}.

# The errand
page_idle: De robot heeft nu geen opdracht.
page_planning: De robot bedenkt wat hij nu gaat doen.
page_waiting: De robot wacht sinds {time}.
page_step_failed: Er kwam iets tussen, en de robot zoekt een andere weg.
page_finished: De opdracht is klaar.
page_gave_up: De robot is gestopt voor het einde van zijn opdracht.
page_not_running: De robot meldt zich niet, dus wat hij nu doet is onbekend.
page_last_known: Om {time} was hij bij {place}.
page_next_stop: De robot is op weg naar {place}.
page_now: "Nu: {action}."
page_coming_from: Hij was het laatst bij {place}.
page_said: "Om {time} zei hij: ‘{words}’"
page_map: Een kaart.
page_map_where: De robot is bij {place}.
page_map_north: N
page_map_floor: Verdieping {floor}.
page_map_robot: R is de robot.
page_map_done: De pijlen zijn zijn weg tot nu toe.
page_map_start: Bij het vierkant is hij begonnen.
page_map_ahead: De stippen zijn zijn plan.

# Taps
page_react: Heeft iets u verrast?
page_step_now: "Nu: {action}"
page_just_before: "Vlak daarvoor: {action}"
page_surprised: Dat verraste mij
page_expected: "Ik had verwacht:"
page_you_expected: "U had verwacht: {action}."
page_thanks: Dank u. Ik houd er rekening mee.
page_failed: "Dat is niet gelukt: {cause}"
page_reload: Dat past niet meer. Laad de pagina opnieuw.
page_close: Sluiten
page_one_moment: Een moment…
page_not_sent: Dat heeft de robot misschien niet bereikt. Probeer het opnieuw.
page_no_connection: Geen verbinding met de robot. Deze pagina is misschien verouderd. Nieuwe poging…
page_link_invalid: Deze link is niet meer geldig.

# Questions
page_ask_heading: Vraag het de robot
page_why_not: Waarom niet {name}?
page_ask_label: Uw vraag, bijvoorbeeld ‘Waar ga je heen?’
page_ask: Vragen
page_nobody_to_ask: U kunt de robot nu niets vragen.
page_did_you_know: Wist u dit van mij?
page_knew: Ja, dat wist ik
page_did_not_know: Nee, dat wist ik niet

# What the robot believes
page_belief_heading: Wat u volgens de robot weet
page_knows_you_as: Hij kent u als
page_estimates: Dit zijn zijn schattingen, op grond van wat u hebt gezien en gezegd.
page_guesses: Hij heeft niets over u bewaard. Dit zijn zijn aannames voor een onbekende.
page_probably: Dit weet u waarschijnlijk
page_perhaps: Dit weet u misschien
page_probably_not: Dit weet u waarschijnlijk niet

# Records
page_records_heading: Uw gegevens
page_download: Download wat ik heb gezien en gezegd
page_forget: Vergeet mij
page_forget_warning: Dit wist alles wat de robot over u heeft bewaard, en kan niet ongedaan worden gemaakt. Daarna bewaart hij niets meer over u, totdat u erom vraagt.
page_forget_confirm: Ja, wis mijn gegevens
page_forgotten: Ik ben u vergeten en bewaar niets meer over u.
page_unrecorded: De robot bewaart niets over u, zoals u hebt gevraagd.
page_record_again: Bewaar weer gegevens
page_recorded_again: Vanaf nu onthoud ik wat u hebt gezien en gehoord.
