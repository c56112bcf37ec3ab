# Lists have commas between their phrases. Letter case, accents and apostrophes do not count.

# For names: the endings that a word may have or lack, and spellings that sound the same.
endings: ing ed es s e
# `inversion: true` is for a language in which any verb before "you" makes a question.
# The endings of a verb in the present and the past, and what follows an apostrophe.
present_endings: e s es ing in
past_endings: ed
contractions: {s: is, ve: have, ll: will, re: are}
sounds: {ph: f, ck: k, c: k, y: i}
numbers: zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty
articles: the a an my your number
# These begin the part of a phrase that says where a thing is, or whom it is for.
qualifiers: on for at of in
floors: floor level storey
floor_adverbs: upstairs downstairs
# Outside an idiom such as "at all", these make a yes depend on every such step.
universals: all everything every each both
# A question that ends with one asks for a purpose, or for an addressee.
closing_purpose: for
# These may open or close a question without changing it.
lead_ins: ok, okay, alright, all right, yes, yeah, no, good, fine, great, cool, wait, hang on, hold on, look, listen,
  morning, evening, afternoon, come on, go on, i mean, you there, hey you, oi you, now then
tags: ok, okay, alright, all right, right, yes, yeah, no, innit, eh, huh, or not, or what, or something, or no, correct,
  there, this time, for me, for us, today, if you can
# These can be left out, as what people call the robot can, but not after one of `determiners`.
filler_nouns: mate buddy pal dude man love dear friend fella fellow pet bro bud boss sir mister guys duck champ
  darling sweetheart madam thingy report
determiners: the a an your any some
# Whatever comes before one of these only says who asks.
relays: wants to know, wanted to know, want to know, needs to know, is asking, was asking, are asking, keeps asking, asks,
  would like to know, is wondering, was wondering, wants to know if, is asking if, was asking if, told me to ask,
  asked me to ask, said to ask
# What people leave out before these words, where a question begins with one.
omitted_openings:
  have you: got, been, done, picked, dropped, collected, delivered, fetched, had, finished
  are you: going, coming, heading, headed, taking, carrying, bringing, stuck, busy, lost, waiting, charging, nearly,
    almost
  do you: need, want
  is there: any, anything, something
# Said of a room, these may be about its hours.
opening_hours: open opens opening closed

# What is meant, and how people write it.
spellings:
  you: u, ya, yu, yo u, ye, yous, youse, yah, yew
  your: ur, yr, yer
  are: r
  why: y, wy, whyy
  what: wat, wot, wut, wht, whta
  where: wher, whr, were abouts, wer, ware
  when: wen, whn
  what is: whats, wats, wots
  what is up: sup, wassup, whassup, wazzup, whatsup
  where is: wheres, wherez, were is
  when is: whens
  how is: hows
  why is: whys
  who is: whos
  that is: thats
  it is: its
  she is: shes
  he is: hes
  there is: theres
  what are: whatre
  what are you: whatcha, watcha, wyd
  where are: wherere, were are
  what did: whatd
  where did: whered
  why did: whyd
  how did: howd
  what will: whatll
  when will: whenll
  what have: whatve
  you are: youre
  you will: youll
  you have: youve
  you would: youd
  did you: didja, didya
  do you: dyou, dya, dja
  i am: im
  i would: id
  do not: dont, dun
  does not: doesnt
  did not: didnt, dint
  is not: isnt, aint
  are not: arent
  was not: wasnt
  were not: werent
  have not: havent
  has not: hasnt
  had not: hadnt
  can not: cant, cannot
  could not: couldnt
  will not: wont
  would not: wouldnt
  should not: shouldnt
  going: goin, gng
  going to: gonna, gunna
  want to: wanna
  have to: gotta, hafta
  doing: doin
  coming: comin
  carrying: carryin
  waiting: waitin
  taking: takin
  through: thru, thro
  please: pls, plz
  before: b 4
  today: 2 day
  something: smth, sth, somethin
  anything: anythin, owt
  the: da, teh
  and: n
  floor 1: first floor, 1 st floor, level 1, first level
  floor 2: second floor, 2 nd floor, level 2, second level
  floor 3: third floor, 3 rd floor, level 3, third level
  floor 4: fourth floor, 4 th floor, level 4
  floor 5: fifth floor, 5 th floor, level 5
  floor 6: sixth floor, 6 th floor, level 6
  yourself: urself, yerself, yourselves
  because: cos, coz, cuz, bc, cause, becuase
  we are: were still
  i have: ive
  we have: weve
  i will: ill
  it will: itll
  they are: theyre
  where have: whereve
  when are: whenre
  why are: whyre
  how long: howlong, hw long
  how long will: how longll
  how long is: how longs
  about: abt, bout
  delivered: dlvd
  minutes: mins
  room: rm
  nothing: nowt
  have: hav, av
  tomorrow: tmrw
  why have: whyve
  how will: howll
  where will: wherell
  who will: wholl
  what do you: whaddya, whadya, whaddaya
  let me: lemme
  give me: gimme
  kind of: kinda
  out of: outta
  do not know: dunno
  okay: okey, oki
  really: rly

# A word that a site's names may have, and what else people call it. These count only at a site
# that has the first, and lacks the other.
alike:
  lift: elevator, elevators
  elevator: lift, lifts
  stairs: staircase, stairway, stairwell, stair case
  ramp: slope, slopes, incline
  corridor: hallway, passage, passageway
  hall: hallway
  charger: dock, charging station, charging point, charging dock, docking station, base, home,
    base station, charge point
  dock: charger, charging station, docking station, base, home
  lab: laboratory, pathology, path lab
  laboratory: lab
  pharmacy: dispensary, chemist
  theatre: theater, surgery, operating room
  intensive care: icu, itu, intensive care unit, critical care
  reception: front desk, reception desk
  lobby: foyer, entrance hall
  entrance: entry, front door
  store: storeroom, storage, store room, storage room, stockroom
  laundry: laundry room
  mail room: post room, postroom
  dining room: canteen, dining hall, cafeteria
  lounge: living room, sitting room, day room
  courtyard: yard, garden
  meal: lunch, dinner, supper, breakfast, food
  lunch: food, meal, meals
  linen: sheets, bedding, bedsheets, bed linen, bed sheets
  post: mail, letters, letter
  letters: post
  samples: specimens, specimen
  medicine: med, meds, medication
  central: middle, centre, center, main
  carpet: rug, rugs
  rug: carpet, carpets
  outside: outdoors, out of doors
  wifi: wi fi, internet, wireless, signal
  badge: keycard, key card, swipe card
  crowds: people
  inspect: check, checking, checked, look at, looked at, examine, examined, patrol, patrolled

# Real words that are one typing mistake from another. They are never mended.
other_words: brother sister mum dad nan gran aunt uncle bank bus car cash cafe wound sore scary cute
  dance laugh float fight sight height weight loft deal heal
  bag bags bath bed beds bell bill bin bins birth black bleed blond blow board bored boss bottom
  box bread break brain butter buttery cake call calls card cards case cat chair change changed changes
  changing chart charts cheap clean clear clock close coat coffee cold cook cost costs could count cream cup
  dead death dine dinner dirty dish doctor dog dose down dream dress drink drinks drug drugs eat even exit
  fall father feed feel fell file files fill film fire five food form forms foul fridge game gift glass
  hair hate head hear heart heat heavy here hire hit home horse hot hurt kill king kiss kitten lady lamp
  later latter learn life light like line liner lines list litter live liver lives living lock long look
  lose loud love lunge lung mail make male man many mask mean meat meet men metal milk mind mop mother
  name names near neat news nice night nose note notes nurse pain paint pair paper park party pass pat
  pen pet phone pill pills plant plants plate plates play poor port pot pots power rain read real rest
  ring risk robot roof rose sad safe salt same say scan seat see seen sell shop shot shower sick sign
  simple sing sink sit size sleep smell soap son song sort soup speak spill spot stain stains star stars
  stay steal stick stone stool storm story study sweep table talk tall taste teach team tear tell test
  tests thin think time tired toast toilet touch tower towers toy train trash tree try tv wake walk wall
  want war warm wash waste watch water wear weigh went wife win wind wine word words world worry write

# The concepts, which frames.yaml combines. A key may have several. The longest phrase wins.
concepts:
  "": the, a, an, any, some, please, hey, hi, hello, hiya, oi, yo, robot, robo, bot, excuse me, sorry, ok so, okay so,
    so, well, um, uh, er, erm, hmm, oh, ah, just, actually, really, exactly, even, also, too, again, maybe, perhaps,
    possibly, roughly, about to, approximately, mate, buddy, pal, dude, man, love, dear, friend, fella, fellow,
    little guy, little one, thanks, thank you, cheers, of, with, up, out, off, over, on earth, the hell, the heck,
    like, kind of, sort of, simply, yourself, by yourself, on your own, what is all this then, while i was away,
    while i was gone, while i was out, that i asked, i asked, i asked for, i asked you to do, i asked you to, decide,
    decided, all, own, ever so, though, but, good morning, good afternoon, good evening, then, anyway, by the way,
    btw, lol, right, currently on, for a moment, at all, at once, at a time, at one time, in one go, at the same time,
    one, ones, its, down, around, round, along, always, usually, normally, successfully, safely, properly, straight,
    directly, instead of that, total, in total, altogether, whole, entire, quick question, question, mr, mister,
    for me please, as well, either, by any chance, by chance, very, quite, own accord, sorry to bother you,
    sorry to interrupt, sorry to trouble you, pardon me, pardon, scuse me, kindly, darling, sweetheart, sweetie, pet,
    hun, bro, bruv, bud, boss, sir, mr robot, young man, my dear, bloody, damn, flipping, blooming, freaking,
    honestly, seriously, basically, literally, ugh, omg, wow, ooh, umm, uhh, howdy, heya, hello there, hi there,
    hey there, thx, ta, out of interest, out of curiosity, just curious, curious, just checking, one more thing,
    definitely, probably, likely, approx, you know, all the way, all that, in the end, at some point,
    at any point, for once, in the world, supposedly, unaided, by itself, as usual, the wee, physically, and all,
    real quick, surely, certainly, obviously, apparently, presumably, genuinely, truly, precisely, specifically,
    particularly, generally, typically, constantly, continually, finally, totally, completely, fully, correctly,
    safe and sound, in one piece, anyways, anyhow, somehow, pretty, fairly, a bit, a little, bit, such, lot of,
    on purpose, up and down, back and forth, to and fro, in and out, each, every, those two, hm, mm, ahem, yeah, yep,
    oy, mrs, madam, guys, dearie, duck, chuck, luv, matey, champ, big guy, old chap, thingy, machine, tin can,
    if you do not mind me asking, if you do not mind, if i may, if i may ask, if possible, for goodness sake,
    for gods sake, ffs, wtf, tf, the fuck, fucking, in gods name, in such a hurry, in a hurry, so fast, in a rush,
    for the record, to be clear, just to check, for sure, for real, in general, as a rule, these ones, first of all,
    might, their, theirs, since, as, yourselves, itself, themselves, sure, even so, whilst, meanwhile, otherwise,
    especially, mostly, mainly, often, sometimes, regularly, occasionally, immediately, right away, straight away,
    promptly, asap, urgently, easily, personally, automatically, independently, without help, without any help,
    unassisted, officially, technically, realistically, ideally, hopefully, honest, nice one, silly billy, whoa, aw,
    aww, huh, eh, erm like, apologies, excuse us, beg your pardon, i beg your pardon, good day, good night, greetings,
    namaste, gday, i should know about, we should know about, i need to know about, to speak of, like everybody else,
    like everyone else, like the rest of us, like a normal person, report, at least, of all things, of all places,
    as normal, like usual, like before, for a change, for now, at long last, all on your own, all by yourself
  # These can be left out too, unless they are what is asked about (subject.py).
  quality: little, old, stupid, silly, lovely, gorgeous, wee, quick, quickly, quietly, carefully, alone, away,
    a robot, a machine
  only: only
  ask: walk me through, talk me through, can you tell me, could you tell me, tell me, can you tell me if,
    can you tell me whether, could you tell me if,
    could you tell me whether, tell me if, tell me whether, do you know, do you know if, do you know whether,
    i wonder, i wonder if, i wonder whether, i was wondering, i was wondering if, i want to know,
    i would like to know, i need to know, may i ask, can i ask, let me know, let me know if, any idea, do you think,
    you think, you reckon, do you reckon, can you explain, could you explain, explain, please explain, can you say,
    can you confirm, confirm, do you remember, remind me, can you check, can you check if, check if, would you say,
    is it true that, is it that, do you expect, do you expect to, whether, show me, give me, just wondering,
    wondering, wondering if, just wondering if, i am wondering, i am wondering if, i was just wondering,
    i was just wondering if, would you mind telling me, do you mind telling me, could you let me know,
    can you let me know, could you let me know if, can you let me know if, can you tell us, could you tell us,
    tell us, could you please tell me, can you please tell me, would you tell me, will you tell me,
    do you happen to know, would you know, do you have any idea, have you any idea, got any idea, any clue,
    any idea if, can i just ask, could i ask, i just want to know, i wanted to ask, i wanted to know,
    i would love to know, we need to know, can i check, can i just check, could you check, could you confirm,
    could you say, are you sure, i take it, i assume, i guess, i suppose, i hope, i think, i thought, any chance,
    is it true
  you: you, your, yours, you happen to
  i: i, we
  me: me, us, to me, to us, for me, for us, my way, our way, my room, our ward, my ward, our floor, my floor, my place,
    my desk, my office, my department, our unit, this ward, this room
  my: my, our
  mine: mine, ours, my order, my delivery, my stuff, my things, my parcel, my package, my item, my items, our order,
    our delivery, our stuff, our things, my deliveries, my one, my request
  it: it, that, this, that one, this one, this thing, that thing, that lot, this lot
  there: there, over there, that place, that room
  here: here, over here, in here, up here, down here, this floor
  back: back
  back come: return, returning, come back, coming back, be back
  past back come: returned, came back
  and: and, or
  about: what about, how about, about
  to: to, for, towards, toward, until, till, til, onto, destined for, meant for
  at: at, in, on, into, near, by, while, during
  at inside: inside
  there inside: in there
  from: from, out of
  through: through, via, across, by way of, past
  now: now, right now, at the moment, at present, currently, current, presently, still, atm, at this moment,
    this time, at the minute, at the mo, rn, these days, for ages, all morning, all afternoon, all night, for a while,
    for so long, all this time, right this minute, at this point, this minute, this second, just at the moment,
    nowadays, keep, keeps, keep on
  yet: yet, already, so far, by now, earlier, recently, lately, just now, previously, a moment ago, just yet, as yet,
    till now, until now, thus far
  number: both, together, a pair of
  between: between

  # Asking
  why: why, how come, for what reason, what is the reason, what was the reason, what is your reason, reason,
    any reason, is there a reason, what makes you, what is the point of, what is the point, what is the purpose of,
    how so, for what purpose, what is the idea of, what is with, what is the reason for, what is the thinking behind,
    whatever for, why ever, any particular reason, is there any reason, what possessed you to, what brings you,
    what brought you, what has brought you, what takes you,
    how do you decide, how do you choose
  why past: what made you, how did you decide, how did you choose, how did you decide on
  why not: what stops you, what stops you from, what is stopping you from, what prevents you from, what keeps you from,
    what is wrong with using, what is wrong with taking, what is wrong with going, what have you got against
  where floor: which floor, what floor, which level, what level
  where you floor: what floor is this, which floor is this, which floor are we on, what floor are we on
  where: where, whereabouts, which room, what room, which ward, what ward, location,
    position, what is the location of, which place, which places, what places, which rooms, what rooms, which wards,
    located, which areas, what areas, where abouts, which floors, has anyone seen, has anybody seen, anyone seen,
    have you seen, where in the building, how far along, what part of the building,
    which corridor, what corridor
  where you: current location, current position, what is your location, what is your position, what is your current location, what is your current position,
    what room is this, which room is this, where are we
  where go: destination, what is your destination, which direction
  when: when, what time, at what time, how soon, by when, how long ago
  when future: eta, what is the eta, what is your eta, time of arrival, estimated time of arrival, arrival time,
    what is the eta of, e t a, time estimate, ready by when, when can i expect, when can we expect,
    when should i expect, when should we expect
  how_long: how long, how much time, how many minutes, how much longer, much longer, how many seconds, how many hours,
    how many more minutes, how much more time, time left, time remaining, be long, take long, take a while, a while,
    how many more mins, how long roughly, long now, long to go, much time, how quickly, how fast will, how long more,
    how many mins, be a while, be much longer, be ages, any longer, longer, in 5 minutes, in five minutes,
    in 10 minutes, in ten minutes, within the hour, in half an hour
  how_long future: going to be long, going to take long
  how_far: how far, how much further, how much farther, far, how many metres, how many meters, much further, distance
  how_many: how many, how much, how often, how many times, number of
  how: how
  what: what, whatever, which, can you list, could you list, what kind of, what sort of, what kinds of, what type of,
    what types of, list
  who: who, whom, whose
  if: if, what if, suppose, supposing, imagine, in case, say, assuming, what happens when, what do you do when,
    what would you do when, in the event that, let us say, lets say, hypothetically, what about if, what about when,
    what happens if, what about in case, pretend, just say, in the event, what do you do in case
  if not: without, unless
  status: status, update, news, progress, what is up, how is it going, any word, how are you getting on, sitrep,
    how are things going, updates, where are we with, where are we at with, where are you with, how are we doing with,
    what is the story with, what is the deal with, what is new, any sign of, sign of, did you remember,
    have you remembered, did you forget, have you forgotten, have you forgot, forgotten about,
    what about the status of, how is it going with, how are you getting on with, what is the latest on,
    what is the latest, latest on, any joy with, any luck with, heard anything about, how is it coming along,
    coming along, how far have you got, how far are you with, where have you got to with, what is happening with,
    what is going on with, what is up with, what is occurring
  other: all hands, do you like, did you like, do you enjoy, you did it right, what time is it, what are you for,
    where are you from, where do you come from, how do you do,
    how do you work, how far can you, how long can you, how far did you, how far have you, how long are you,
    how much are you, how much is, how much was, how much did you, made of, drop anything, drop something,
    dropped anything, dropped something, you shut, you closed, you locked, take me, taking me, take us, carry me,
    carry us, drive me, bring me to, bring us to, walk me, show me to, show me the way, show me how, give me a ride,
    give me a lift, give me a hand, give us a hand, give us a lift, a lift to, a ride, help me, help us, get me to,
    pick me up, visiting time, visiting hours, tomorrow, make me, make us, make a, make some, to do with,
    tell me the way, what is for, what is there for, what are we having, how much is a, were you made, are you made,
    you come from originally

  # Tense and mood
  is: is, are, am, be, being, does, do, is there, are there, there is, there are, seem, seems, seem to be,
    seems to be, appear to be, appears to be
  is you habit: do you, do you happen to
  have: have, has, having, have got, has got, got any
  have you: have you got, you got, do you have, you have got, you still got, have you still got, do you still have,
    you still have
  past: did, was, were, had, was there, were there, have there been, has there been, ago
  future: will, would, shall, going to be, expected, due, supposed to, plan to, planning to, intend to, want to, soon,
    later, eventually, planning on, will there be, shortly, any time soon, anytime soon, any minute, in a bit,
    in a minute, meant to, aiming to, be getting round to, going to be able to, wanting to, trying to, try to,
    hoping to, set to, in a few minutes, in a moment, in a while, in a sec, before long, in the next few minutes
  can: can, could, able, able to, capable, capable of, possible, possible for, allowed, allowed to, permitted,
    permitted to, know how to, manage, manage to, handle, cope, cope with, may, is it possible, is it possible for, ok with,
    okay with, alright with, any good at, any good with, good at, authorised, authorized, cleared for, cleared to,
    have access to, got access to
  can you: do you know how to, do you have access to, have you got access to
  can past: managed to, managed
  can not: unable, unable to
  can what: ability
  can what not: limits, limitations, restrictions
  must: must, need, needs, needed, need to, needs to, have to, has to, should, require, necessary, it necessary, ought to
  must you: do you have to, have you got to, a problem for you, an issue for you, bother you,
    do you mind
  must past: had to
  not: not, no, none, never, refuse to, refusing to, no longer
  avoid: avoid, avoiding, avoids, skip, skipping, bypass, bypassing, go around, go round, going around, going round,
    stay out of, keep out of, stay away from, keep away from, steer clear of, ignore, ignoring, leave out, miss out,
    dodge, dodging, stay off, keep off, keeping away from, staying away from, keeping out of, staying out of,
    steering clear of, scared of, afraid of
  avoid past: avoided, skipped, bypassed, went around, went round, ignored, missed
  instead: than, instead, instead of, rather than, rather, as opposed to
  better: quicker, faster, shorter, easier, better, quickest, fastest, shortest, cheaper, closer, direct, more direct,
    make more sense, more efficient, nearer, simpler, sensible, smarter, best, more sense, less far, save time,
    quicker way
  is better way: is this the fastest way, is this the quickest way, is this the shortest way, is this the best way,
    is this the fastest route, is this the quickest route, is this the shortest route, is this the best route
  better way: shortcut, short cut

  # Verbs
  go: go, goes, going, head, heading, headed, drive, driving, move, moving, moves, travel, travelling, traveling,
    visit, visiting, pass, passing, go past, going past, go by, going by, pass by, passing by, enter, entering, reach,
    reaching, get to, get into, get in, getting to, cross, crossing, cut, cutting, roll, rolling, walk, walking,
    off to, swing by, stop by, stopping by, stop at, stopping at, call at, calling at,
    pop by, pop into, pop in, climb, climbing,
    access, navigate, make it to, bound for, drop by, get across, get up, get down, get over, proceed, approach, goto,
    come past, coming past, drive past, driving past, wander, wandering, zoom, zooming, rushing, on your way,
    en route, on the way to, on your way to, be at, be in, go out, going out, set off, nip, nipping, pop, popping,
    go round by, go around by, going round by, going around by, go near, going near, get around, get round,
    make your way, making your way, come through, stop off at, stop in, drop in, trundle, trundling, scoot, scooting,
    heading off, run along, swinging by, popping by, off somewhere, head back, getting into,
    get in there, going off, heads, drives, passes, stop in at, look in on, call in at, call in, head for,
    heading for, making for, aim for, roam, get onto, get on to, bother going, get near, go anywhere near,
    going anywhere near, get anywhere near, anywhere near, go close to, end up
  can go: fit through, squeeze through, fit down
  can carry: fit
  go past: been, went, gone, visited, drove, driven, moved, travelled, traveled, passed, entered, reached, got to,
    crossed, climbed, stopped by, stopped at, made it to, ended up, been to, went past, gone out, went out, popped,
    nipped, called at, headed off, been in, been by, been past, been through, been round, been up, been down,
    swung by, dropped by, popped in, rolled, walked
  come: come, comes, coming, arrive, arrives, arriving, arrival, on its way, on their way, on the way, show up,
    turn up, be ready, get here, getting here, on route, inbound, incoming, be arriving, land, lands, reach us,
    reach me, rock up, make it, make it here, turning up, showing up, get to us, get to me, getting to us,
    due to arrive, due in, come near, come anywhere near, coming anywhere near, come by, coming by, come round,
    coming round
  come here: be here
  come past: came, arrived, showed up, turned up, got here, landed, made it, made it here, reached us, got to us
  use: spend, use, uses, using, take, takes, taking, ride, riding, rides, choose, choosing, prefer, pick, catch, try,
    operate, opt for, get on, get in the, ridden on, go for, stick to, sticking to, insist on, bother taking,
    bother using
  use past: used, took, taken, rode, ridden, chose, chosen, picked, tried
  get: get, gets, getting, find, finding, locate, locating
  get past: got, gotten, found
  deliver: deliver, delivers, delivering, delivery, deliveries, bring, brings, bringing, drop, drop off, dropping,
    dropping off, drop offs, hand over, handing over, hand, handing, hand in, give, giving, unload, unloading, put,
    serve, serving, send, sending, supply, get served, gets served, being delivered, bring me, bringing me, bring us,
    give me the, transport, transporting,
    take over to, stops to make, drop by with, deposit, dump, ferry, ferrying, distribute, dispatch
  deliver past: delivered, brought, dropped, dropped off, handed, handed over, handed in, gave, given, unloaded,
    served, received, sent, supplied, been delivered, been dropped, been dropped off, been brought, been handed over,
    deliveries have you made, deliveries did you make, transported, deposited, dumped, dispatched
  fetch: fetch, fetching, fetches, pick up, picking up, picks up, pickup, pickups, collect, collecting, collection,
    load, loading, grab, grabbing, retrieve, gather, go and get, go get,
    scoop up, pick ups, picking, get hold of, fetch up, pull, pulling, secure, recover, rescue, save
  fetch it: pick it up, pick them up
  fetch it past: picked it up, picked them up
  deliver it: drop it off, drop them off, dropping it off, dropping them off
  fetch past: fetched, picked up, collected, loaded, grabbed, retrieved, been picked up, been collected, been loaded,
    got hold of, secured, recovered, rescued, saved, gathered
  carry: carry, carrying, carries, hold, holding, on board, onboard, aboard, with you, on you, tray, cargo, payload,
    your load, inside you, in you, hauling, basket, drawer, compartment, loaded with, lugging, lug, haul,
    carting, in your tray, on your tray, on your back, in the box, in your belly, in your tummy, under your lid, in your box,
    in your basket, in your drawer, in your compartment, in your hand, in your gripper, in your grip, in your arms
  carry past: carried, held
  charge: charge, charging, recharge, recharging, top up, plug in, charge up, refuel, power up, juice up,
    be plugged in, be charged, be recharged, get charged, be topped up
  charge past: recharged, last charged, topped up, plugged in, been charged, have you charged
  doing: doing, up to, working on, work on, busy with, do it, do that, do this, doing that, doing this, doing it,
    make, making, deal with, dealing with, perform, performing, carry out, carrying out, execute, executing,
    playing at, getting up to, on with, sort, sorting, sorting out, sort out, tackle, tackling, attend to, see to,
    seeing to
  doing past: done with, been doing, been up to, accomplished, achieved, made, worked on, performed, dealt with,
    sorted, seen to, dealt
  doing past you: did you do
  future doing: going to do
  what past doing: can you summarise, can you summarize, recap, recap of, summary, summary of, rundown, rundown of,
    summarise, summarize
  what future doing: what is plan b, what is your plan b, what is your backup plan
  start: start, begin, set out, get started
  past when start you: how long have you been working, how long have you been driving,
    how long have you been going, how long have you been out, how long have you been at it
  happen: happen, happens, happening, going on, occur, affect, affects
  happen past: happened, became of, occurred
  finish: finish, finishing, complete, be done, be finished, be free, be available, be through, get done, end,
    continue, carry on, succeed, wrap up, knock off, wrapping up, be all done, clock off, free up
  finish past: done, finished, completed, all done, succeeded, wrapped up, through with, ticked off, crossed off
  stop: stop, stops, stopping, stopped, wait, waiting, waits, stand, standing, stood, standing still, stuck, halt,
    halted, pause, paused, pausing, frozen, freeze, froze, parked, idle, idling, stationary, sitting, stalled,
    hold up, holdup, holding you up, keeping you, hanging around, hanging about, been waiting, been standing,
    been stuck, trapped, motionless, stopping you, stops working, stop working, stopped working, lost, dawdling,
    loitering, hesitating, sat, not budging, broken down there, blocking the way, idle there, hanging,
    holding things up, standing around, sitting around, gone quiet, have you broken down, you broken down, conked out,
    seized up, not going anywhere, going nowhere, outside my door, outside my room, in the doorway,
    in the middle of the corridor, in the middle of the hallway, clogging up, blocking the corridor, blocking the door
  stop past: waited
  help: help, a hand, give you a hand, lend you a hand, should i move out of the way, shall i move out of the way,
    assistance, assist, can i help, can we help, how can i help, can i do, should i do,
    do you want help, want help, want a hand, want some help, do you want me to, should i move, need me to move,
    need anything, need something, a push, can i assist, would you like help, would you like some help, shall i move,
    do i need to move, want me to move, me to move, need me to, can i do anything, anything i can do, want a push,
    rescuing, do you want me to get out of the way, want me to get out of the way, shall i get out of the way,
    should i get out of the way, do you need me to move, do you need me to get out of the way, do you want me to move,
    shall i call someone, should i call someone, should i get someone, shall i get someone, need rescuing, need room,
    need more room, need space, need some space, open the door for you, get the door for you,
    hold the door for you, hold the door, press the button, press the button for you, call the lift for you

  # States
  ok: ok, okay, all right, alright, fine, good, smoothly, as planned, to plan, according to plan, all good, in order,
    all ok, well and good, without problems, without a hitch, all right there, doing ok, doing okay, doing alright,
    on track, successful, a success, coping, managing, sorted out
  ok yet: ok so far, okay so far
  ok go: go well, going well
  ok past: was ok with, was okay with, went ok with, did it work, did that work
  ok go past: went well, gone well
  wrong: wrong, problem, problems, trouble, troubles, issue, issues, error, errors, fail, fails, failure, failures,
    failing, fault, faults, mistake, mistakes, hiccup, hiccups, difficulty, difficulties, glitch, glitches, incident,
    incidents, obstacle, obstacles, matter, the matter, mishap, mishaps, snag, snags, malfunction, malfunctions,
    unexpected, unusual, run into, meet an, encounter, face, experience, bad, setback, setbacks, complications, struggle,
    mess up, mess anything up, give up, turn back, turn around, turn round, to report, challenges, interruptions, disruptions, bother,
    dramas, drama, bumps, hitch, hitches, hold ups, holdups, wrong with you, concerns, faulty, playing up, acting up,
    crash, crashes, bump into, change your route, change your plan, change route, change course, reroute
  wrong past: failed, ran into, encountered, faced, experienced, messed up, gave up, given up, turned back, turned around,
    struggled, rerouted, changed your route, changed your plan, held up, interrupted, been any problems
  late: late, slow, slowly, so long, delay, delays, delayed, taking so long, take so long, ages, forever, behind,
    behind schedule, overdue, running late, taking ages, taking forever, so slow, sluggish, dragging,
    such a long time, so late, behind time, tardy, slower, crawling, dawdle, holding it up, taking its time,
    taking your time
  late past: took so long, took you so long, kept you
  # As verbs, these may be the robot's own doing: "did you close the door?"
  shutting: for maintenance, for repairs, for servicing, for cleaning, for an event, for the event, block,
    close, closes, shuts, broke, break, breaks
  blocked: blocked, blocks, blocking, closed, shut, locked, broken, breaks down, break down, broke down, broken down,
    out of order, out of service, out of action, unavailable, off limits, obstructed, jammed, jams, is down,
    goes down, went down, was down, were down, dies, cordoned, sealed, missing, inaccessible, impassable, out of use,
    not working, does not work, did not work, not available, closed off, kaput, bust, packs in, packed in, packs up, packed up, conks out,
    blocked off, taped off, not an option, unusable, offline, dead end, is out, was out, were out, being serviced,
    under repair, being repaired, not running, will not open, does not open, not open, is off, stops running,
    shut down, in the way of, cut off, no go
  hazard: wet, crowded, flooded, floods, packed, occupied, in use, being cleaned, mop, mopping, mopped,
    full of people, full, slippery,
    is busy, too busy, gets busy, was busy
  open: open, opens, opening, working, work, works, clear, accessible, in service, unlock, passable
  busy: busy, in the middle of something, in the middle of a delivery, in the middle of a job,
    tied up, got a lot on, on a job, on an errand, on a delivery, on a run,
    occupied with something, on duty, at work, hard at work
  free: free, available
  low: low, empty, flat, dead, run out, runs out, ran out, running out, running low, runs low, run out of, die,
    drained, high, dying, going flat, die on you, almost empty, nearly empty, depleted, critical
  enough: enough, sufficient
  battery: battery, batteries, power, energy, juice, charged, fully charged, charge level, battery level,
    battery life, your charge, much charge, enough charge, state of charge, percent, percentage, fuel, battery full,
    charge left, battery charge, battery percentage, on charge, out of charge, power level, level, battery holding up,
    battery doing, battery looking, battery like, charge have you got, charge do you have, batt, bars, on battery,
    low on charge, battery at, charge at, how charged, charge remaining, battery left, range
  battery how_many: how much charge, how full is your battery, how full is the battery
  capacity: capacity, maximum load, max load, how big is your tray, maximum you can carry, max you can carry,
    most you can carry, load limit, carrying capacity, room for more, room for one more,
    room for another, most you can hold, most you can take,
    maximum you can take, maximum you can hold, max you can take, max you can hold, most you can manage,
    how much room, how much space, room left, space left, any room, any space, are you full, you full, full up,
    fully loaded
  near: nearly, almost, close to

  # Nouns
  things: anything, something, everything, things, thing, stuff, item, items, object, objects, parcel, parcels,
    package, packages, anywhere, somewhere, goods, supplies, step, steps, action, actions, much, bits, load of stuff,
    boxes, loads, bags, trays, packets, bits and pieces, load of things, owt
  errand: errand, errands, job, jobs, task, tasks, mission, assignment, goal, objective, order, orders, trip, trips,
    run, runs, rounds, your round, shift, journey, activity, your work, duties, route today, workload, chores, chore,
    delivery run, drops, trip to, visit to, delivery round
  plan: plan, plans, schedule, agenda, queue, itinerary, to do list, todo list, your list, the list, lined up, queued,
    planned, scheduled, pending, coming up
  way: way, route, path, this way, that way, direction, routes, road, which way to go, which way to take
  way else: long way, longer way, long way round, long way around, detour, long route, longer route, scenic route,
    roundabout way, roundabout route, all the way round, all the way around, the wrong way, wrong way,
    out of your way, weird route, strange route, odd route, funny way, in circles
  door: door, doors, doorway, gate
  else: else, other, another, different, more, alternative, more than, multiple, several, a lot
  future fetch: waiting to be picked up, waiting to be collected
  left: needs to be done, needs doing, remains to be done, to be done, have not you done, have you not done, left,
    remaining, remains, rest, to go, outstanding, to do, more stops, stops left, stops to go, still to do,
    still to go, more to do, yet to do, else to do

  # Order and time
  first: first, start with, begin with, starting with, priority, prioritise, prioritize, sooner, to begin with,
    first off, to the front, top priority, prioritised, prioritized, prioritising, prioritizing
  to first: straight to, directly to
  first past: started with, began with
  second: second
  sequence: this order, that order, this sequence, that sequence, what to do first, where to go first
  before: before, ahead of, prior to
  after: after, afterwards, afterward, after that, after this, following
  last: last, latest, most recent, most recently, previous, at the end, last time, final, till last, until last,
    to last, for last, for the end, to the end, end of the queue, back of the queue
  next: next, next up, up next, what now, now what, next stop, next step, next one, coming next, following that
  today: today, this shift, tonight, this afternoon, this evening, all day, your day, todays
  yesterday: yesterday
  morning: this morning
  week: this week, past week, in the last week
  hour: last hour, past hour
  ever: ever
  they: they, them, those, these
  person: a person, someone, somebody, anyone, anybody, he, she
  because: because
  receive: receive, receiving, expect, expecting
  can what you: what can you help me with, what can you help with, what do you do, what are you good for,
    what are you good at, what are you used for, abilities,
    capabilities, skills, functions, what is it you do, what is it that you do, what else do you do,
    what do you actually do, what is your function, what is your purpose, what is your role
  deliver depart: leave, leaving
  where past last: previous stop
  what plan: what order, which order, in what order, in which order
  punctual: on time, on schedule
  how_many errand: how many stops, how many drops
  how_many left: how much is left, how many more, how many more stops, how much more
  you know: do you know the, you know the
  why not you: could you have, could not you have, should not you have, could you not have, could you not just,
    can not you just, could not you just, can you not just, ever thought of, have you considered,
    have you thought about, have you thought of, did you consider, did not you think of
  obstacle: trolley, trolleys, cart, carts, wheelchair, wheelchairs, pallet, pallets, forklift, walker, zimmer,
    zimmer frame, walking frame, pram, pushchair, buggy, ladder, bucket, obstruction, clutter
  why use: why bother with
  where go you: where are we sending you, where are they sending you, where have they sent you
  what doing: what are you working on, what are you trying to do
  stop in_way: in your way, in the way, blocking you, in my way, in our way, holding you back, in your road,
    blocking your way, blocking your path, in your path, get in your way, hold you up, slow you down
  stop in_way past: got in your way, held you up, slowed you down
  things not: nothing
  what after: what do you do after
  # Before a place, "to go" is not what is left.
  go to: to go to, to go into, to go in, to go by, to go up, to go down, to go the, to go this, to go that
  through go: to go through, to go via, to go across
  go through: get past, get through, get by, squeeze past, squeeze by
  what next: and then, then what, what then
  must you habit: do you have a problem with
  must you at past: did you want in, did you want at
  must you at: do you want in, do you want at
