# The questions that the robot understands, in any language. The first frame that fits wins.
#
# is:     the kind, and which of its questions it is
# needs:  a question has one concept of each group; a|b is a group
# allows: what it may have besides
#
# The concepts are those of vocabulary/en.yaml, and these:
#   place, thing, action   it mentions such a name; `several` if two of one kind
#   topic, condition       a word of a feature, or of a fact that bars a way
#   purpose                it ends like "what ... for"
#   place_is_subject       it asks what a place or a lift does, not the robot (subject.py)
#
# `i` is the asker as the subject. Allow it only where the answer is still about the robot.

groups:
  ALWAYS: is have you now to at and ask habit yet in_way inside quality floor
  NAME: place thing action
  TASK: deliver fetch charge
  MOVE: go come use
  VERB: TASK MOVE get carry
  NEAR: here me back
  # What picks out steps of a plan, and what may come with it.
  STEP: NAME TASK mine
  AROUND: VERB NAME NEAR mine my through from receive
  PERIOD: today yesterday morning week hour ever
  SHUT: shutting blocked hazard condition stop wrong
  ORDER: first before after last
  # What a question to the robot may have to spare, where no frame fits it otherwise.
  MINOR: it there here things way errand today my from through must future ever plan purpose
    about back ok
  MINOR_VERB: go come get use doing
  WHAT_IF: what how how_long can future past must doing happen finish go come use get through door
    else way errand it there ok things from where next place_is_subject wrong

frames:
  # What if
  - {is: what_if battery, needs: if battery, allows: WHAT_IF low shutting blocked stop not enough}
  - {is: what_if without, needs: if NAME SHUT|obstacle, allows: WHAT_IF deliver depart several between i person obstacle}
  - {is: what_if without, needs: if STEP not|avoid, allows: WHAT_IF VERB open}
  - {is: what_if without, needs: future wrong place shutting|hazard|blocked, allows: i it way errand}
  - {is: what_if blocked, needs: if blocked|way|door|stop blocked|shutting|stop|obstacle, allows: what can future past get
      wrong must doing happen go i person things my else through next}
  - {is: what_if blocked, needs: if not go through you, allows: what can future past happen doing}
  - {is: what_if with, needs: how_long future it use through place|action}
  - {is: what_if with, needs: if place|action|charge MOVE|charge|action you, allows: what future
      past through instead happen better it}

  # Why
  - {is: why_order order, needs: why NAME|mine|me ORDER, allows: AROUND several not past future
      doing must can instead errand it stop second next what plan finish only}
  - {is: why_order sequence, needs: why sequence, allows: VERB past future doing it things errand}
  - {is: why_order order, needs: future several before, allows: AROUND}
  - {is: why_order order, needs: can|better|must NAME|mine first|before, allows: AROUND several not
      doing future it next what}
  - {is: stopped wait, needs: why not go|doing you|is|it, allows: things past here else}
  - {is: trouble delay, needs: why|what late, allows: it they use go come get things thing mine my past
      doing deliver errand}
  - {is: trouble delay, needs: why not finish, allows: it past errand things}
  - {is: why_not foil, needs: why not|avoid|instead STEP|here|me, allows: AROUND several past
      future can must doing way better stop door it ever else number}
  - {is: why_not foil, needs: better NAME, allows: MOVE not future past can through way it instead
      several}
  - {is: why_not foil, needs: can|must not you NAME, allows: MOVE through way instead}
  - {is: why_not topic, needs: why not|avoid topic|condition, allows: MOVE can through things ever}
  - {is: why_not way, needs: why not way else|better, allows: MOVE past can}
  - {is: why_not way, needs: way else|better is|can, allows: it there not things MOVE}
  - {is: why_not foil, needs: why not go}
  - {is: trouble list, needs: past stop must|in_way|things, allows: PERIOD how_many when where get things
      must place wrong}
  - {is: trouble list, needs: past must help you, allows: PERIOD}
  - {is: will agenda, needs: what|how_many errand stop is}
  - {is: will agenda, needs: how_many errand|deliver have}
  - {is: will agenda, needs: what not past deliver|fetch|finish have, allows: things errand}
  - {is: will remaining, needs: what|where last stop you is, allows: future today}
  - {is: stopped wait, needs: stop, allows: why what where who how_long past here there it things
      doing purpose blocked wrong go way person obstacle my must door about}
  - {is: stopped wait, needs: stop in_way, allows: i things it my obstacle here}
  - {is: trouble list, needs: why wrong|blocked past, allows: it things go errand way door}
  - {is: why step, needs: why STEP|here, allows: only AROUND past future must doing way stop}
  - {is: why step, needs: why come back, allows: past must}
  - {is: will destination, needs: where thing|mine purpose, allows: my}
  - {is: why step, needs: what|where purpose STEP|here, allows: AROUND errand past future must doing}
  - {is: why step, needs: must past go place}
  - {is: why step, needs: what thing doing carry|here|place}
  - {is: why topic, needs: why topic|condition, allows: MOVE must past}
  - {is: why step, needs: what must you at|from place, allows: past}
  - {is: why step, needs: what future you at place}
  - {is: why step, needs: what doing you at place past}
  - {is: why way, needs: why, allows: MOVE doing it way else past future must through late here back}
  - {is: why way, needs: what purpose doing|go, allows: it way past}

  # Stops and troubles
  - {is: stopped wait, needs: stop not you}
  - {is: stopped wait, needs: stop you is to place|action, allows: why purpose}
  - {is: stopped wait, needs: can|must|future go through you, allows: there here i not}
  - {is: stopped help, needs: help, allows: must i things what how it}
  - {is: stopped help, needs: help i|obstacle|through|door, allows: fetch get person future can go my
      i obstacle through door action open must}
  - {is: stopped help, needs: what must you habit}
  - {is: stopped fine, needs: ok you|things, allows: doing there go}
  - {is: stopped wait, needs: blocked, allows: what things way door i person obstacle my there}
  - {is: state condition, needs: what wrong place is, allows: place_is_subject}
  - {is: trouble list, needs: wrong|blocked, allows: what things past PERIOD go how_many when where
      way door stop happen doing errand last there get use deliver come it back must here}
  - {is: trouble list, needs: past shutting things way}
  - {is: trouble list, needs: wrong things not, allows: past go it PERIOD}
  - {is: trouble list, needs: wrong NAME, allows: place_is_subject what things past PERIOD go when happen get use
      deliver way}
  - {is: trouble list, needs: past happen things thing|mine, allows: come my PERIOD}
  - {is: trouble list, needs: stop past, allows: PERIOD how_many when where must get things}
  - {is: trouble list, needs: past can not things|what, allows: PERIOD finish deliver doing}
  - {is: trouble list, needs: late, allows: things past PERIOD get}
  - {is: trouble list, needs: what happen past, allows: PERIOD there here}
  - {is: trouble fine, needs: ok past, allows: things go it errand deliver PERIOD}
  - {is: trouble fine, needs: ok go}
  - {is: trouble list, needs: how past go errand|it|things|PERIOD}
  - {is: trouble list, needs: how past errand you}
  - {is: trouble delay, needs: punctual you|things, allows: future}

  # Abilities
  - {is: can capacity, needs: capacity, allows: what how how_many carry things can}
  - {is: can capacity, needs: can|habit carry|use|fetch|deliver how_many|number|else, allows: things only}
  - {is: can capacity, needs: can number things you, allows: else}
  - {is: can capacity, needs: how_many can|habit carry, allows: things go}
  - {is: can limits, needs: can not what|where|things, allows: go doing}
  - {is: can limits, needs: can where you, allows: go}
  - {is: can limits, needs: what|where|things avoid you}
  - {is: can abilities, needs: can what you, allows: things else doing errand me help}
  - {is: can topic, needs: can topic|condition you, allows: MOVE get through action}
  - {is: can step, needs: can STEP, allows: AROUND it things open instead}
  - {is: can step, needs: can future go place you}
  - {is: can topic, needs: can condition place you, allows: MOVE through}
  - {is: can step, needs: habit you action|charge, allows: MOVE ever}
  - {is: can step, needs: habit you use place, allows: ever}
  - {is: can topic, needs: topic|condition you, allows: can must doing MOVE through avoid not open door
      things ever carry know if ok action only}
  - {is: can topic, needs: can open door|action you, allows: topic condition blocked}
  - {is: can topic, needs: can MOVE door you, allows: through blocked}
  - {is: can step, needs: can go|carry you, allows: things}

  # The present state
  - {is: state battery, needs: battery, allows: what how how_many low enough ok left things status
      finish errand doing it carry must ever how_long last future}
  - {is: state position, needs: where you, allows: status}
  - {is: did where, needs: past where thing|mine get you, allows: my from}
  - {is: state location, needs: where thing|mine, allows: my past get finish}
  - {is: state location, needs: where thing|mine go past, allows: my}
  - {is: state located, needs: where thing place is}
  - {is: state location, needs: status|happen thing|mine, allows: my what past things}
  - {is: state place, needs: where place, allows: place_is_subject}
  - {is: state action_place, needs: where action|charge is, allows: place_is_subject}
  - {is: state located, needs: thing|mine place|here is, allows: my carry stop}
  - {is: state position, needs: you at place is}
  - {is: state condition, needs: place|action condition|blocked|open, allows: door way place_is_subject}
  - {is: state condition, needs: where|what condition, allows: things}
  - {is: state condition, needs: door blocked|open, allows: what things}
  - {is: will whether, needs: things|what to place|me have|carry|deliver, allows: future}
  - {is: state empty, needs: low|free carry}
  - {is: will whether, needs: things to place is}
  - {is: state cargo, needs: what inside, allows: there it things}
  - {is: state cargo, needs: carry, allows: not what things thing mine my how_many there here it else me}
  - {is: state cargo, needs: have you what|things|thing|mine, allows: my how_many there here it number me}
  - {is: state cargo, needs: is it|they thing|mine, allows: my there}
  - {is: state cargo, needs: have|carry you thing place to, allows: my}
  - {is: state contents, needs: what|things at place, allows: stop}

  # The future, where it has a word such as "delivered"
  - {is: will when, needs: future when|how_long STEP|NEAR, allows: AROUND past it finish things}
  - {is: will remaining, needs: how_long to finish, allows: past it errand things}
  - {is: will remaining, needs: future|is when|how_long finish, allows: past it errand things before}
  - {is: will whether, needs: future past STEP, allows: AROUND today}
  - {is: will when, needs: how_long to|before is past STEP, allows: AROUND}

  # The past
  - {is: did finished, needs: finish, allows: past errand it today things}
  - {is: did setting_out, needs: past when start you, allows: it errand today}
  - {is: did departure, needs: past depart place you, allows: when deliver last}
  - {is: did first, needs: past what first, allows: doing things errand fetch deliver}
  - {is: did places, needs: past how come you}
  - {is: did duration, needs: past how_long, allows: AROUND it errand last doing must finish}
  - {is: did count, needs: past how_many, allows: AROUND PERIOD things errand doing finish}
  - {is: did when, needs: past when STEP|NEAR|finish|errand, allows: AROUND last PERIOD doing}
  - {is: did where, needs: past where thing|mine deliver|fetch|use|get|charge, allows: my from last}
  - {is: did places, needs: past|from where, allows: go come PERIOD last before it stop what}
  - {is: did places, needs: past what last stop}
  - {is: did summary, needs: past what, allows: doing finish things errand PERIOD last before it
      deliver fetch get carry else you action use plan}
  - {is: did summary, needs: past things|errand doing|finish|deliver|fetch, allows: PERIOD}
  - {is: did summary, needs: past what deliver|fetch|get place, allows: PERIOD from last things}
  - {is: did whether, needs: past STEP|here VERB|action|finish|you, allows: AROUND PERIOD can doing
      before stop things not}
  - {is: did whether, needs: past thing|mine get|go|come|deliver there, allows: my}
  - {is: did whether, needs: have past thing|mine place, allows: PERIOD my}
  - {is: did whether, needs: yet you deliver|fetch|use|get thing|mine, allows: place my from}
  - {is: did whether, needs: have you action, allows: NAME PERIOD}
  - {is: did whether, needs: have thing|mine come|go|get, allows: AROUND PERIOD}

  # The future
  - {is: will when, needs: when|how_long|how_far STEP|NEAR, allows: AROUND it finish must next stop can before
      left}
  - {is: will remaining, needs: how_long|how_far, allows: future it left go come use get must errand
      finish there before else things busy doing}
  - {is: will remaining, needs: when finish|go|come|get you|it|errand|there|things, allows: future}
  - {is: will remaining, needs: when|how_long free you, allows: future}
  - {is: will remaining, needs: finish near, allows: past it errand future}
  - {is: will remaining, needs: near there}
  - {is: will remaining, needs: finish future you|it, allows: errand past today}
  - {is: will destination, needs: where|who thing|mine VERB|purpose|to, allows: future must my}
  - {is: will is_next, needs: next|first place|thing|mine, allows: future go come doing deliver
      fetch errand it my plan}
  - {is: will after, needs: after place|thing what|where, allows: future go doing errand deliver must
      happen next}
  - {is: will next, needs: next|after, allows: what where who future go come doing errand it things
      deliver fetch must stop happen action}
  - {is: will next, needs: who|where deliver you}
  - {is: will next, needs: who it|things purpose}
  - {is: will next, needs: future what|where you, allows: doing go}
  - {is: will agenda, needs: left|plan, allows: what how_many things errand doing must deliver fetch future
      today else stop go where}
  - {is: will agenda, needs: what|how_many|things else|must|errand must|else|how_many, allows: doing
      deliver future today go}
  - {is: will agenda, needs: is last stop|errand|deliver you, allows: it}
  - {is: will agenda, needs: is|have else deliver|errand|stop, allows: today}
  - {is: will next, needs: what|where|who first, allows: future go doing deliver fetch must things}
  - {is: will when, needs: what place|action use you, allows: future go}
  - {is: will whether, needs: place after you MOVE, allows: future back}
  - {is: will route, needs: way what|how, allows: MOVE future}
  - {is: will route, needs: way what|how place you, allows: MOVE future get}
  - {is: will route, needs: how go|get there, allows: future}
  - {is: will whether, needs: charge must|future first|before, allows: it go finish errand}
  - {is: doing charging, needs: charge}
  - {is: will whether, needs: STEP|NEAR future|must|VERB|action|plan|errand|way, allows: AROUND stop today
      doing way near not it}

  # The present
  - {is: doing busy, needs: busy, allows: today}
  - {is: doing busy, needs: open you is}
  - {is: doing activity, needs: busy|errand free you}
  - {is: doing busy, needs: doing things you is}
  - {is: doing idle, needs: free you}
  - {is: doing activity, needs: what doing|busy|errand|deliver|fetch|status|happen, allows: here there it
      things morning}
  - {is: doing activity, needs: where doing is you}
  - {is: doing activity, needs: status}
  - {is: doing activity, needs: where go it}
  - {is: doing activity, needs: where go, allows: must}
  - {is: doing activity, needs: where to}
  - {is: doing busy, needs: have|at errand you}
