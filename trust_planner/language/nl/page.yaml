# The watcher's page.
page_title: Wat de robot doet
page_made_by: Gemaakt met trust_planner {version}.

# The errand
page_no_errand: De robot heeft nu geen opdracht.
page_step_now: "Nu: stap {number} van {count}"
page_step_planned: "Gepland: stap {number} van {count}"
page_done: De opdracht is klaar
page_stopped: De robot is gestopt
page_left_plan: De robot wijkt af van zijn plan
page_said: "De robot zei: ‘{words}’"
page_just_before: "Vlak daarvoor: {action}"
page_map: Een kaart.
page_map_where: De robot is bij {place}.
page_map_north: N
page_map_floor: Verdieping {floor}.
page_map_robot: R is de robot.
page_map_done: De pijlen zijn zijn weg tot nu toe.
page_map_start: Bij het vierkant is hij begonnen.
page_map_ahead: De stippen zijn zijn plan.

# Taps
page_surprised: Dat verraste mij
page_expected: "Ik had verwacht:"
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
page_forget_warning: Dit wist alles wat de robot over u heeft bewaard, en kan niet ongedaan worden gemaakt. Is zijn opdracht voor u, dan moet hij die opnieuw plannen.
page_forget_confirm: Ja, wis mijn gegevens
page_forgotten: Ik ben u vergeten. Als we elkaar weer zien, begin ik opnieuw.
