# en.yaml explains the keys. No native speaker has checked this.
compounds: true
endings: en es e s
present_endings: t en
inversion: true
sounds: {ph: f, c: k, ij: y, ei: y}
numbers: nul één twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien
  zestien zeventien achttien negentien twintig
articles: de het een mijn nummer
qualifiers: op voor van in bij
floors: verdieping etage
floor_adverbs: boven beneden
universals: alles alle allemaal
closing_purpose: voor
lead_ins: ok, oké, ja, nee, goed, prima, wacht, luister, kijk
tags: toch, hè, of niet, of zo, ja, nee, goed, daar, vandaag, voor mij
relays: wil weten, wil graag weten, vraagt, vraagt zich af
opening_hours: open geopend gesloten dicht

spellings:
  waarom: wrm, wrom, waarrom
  het: t
  ik: k
  is: s
  mijn: mn, me n
  even: ff, effe, efkes
  niet: nie, ni
  alsjeblieft: aub, svp
  wanneer: wnr
  hoe lang: hoelang
  hoe ver: hoever
  hoeveel: hoe veel
  trap lopen: traplopen, trappenlopen, trap oplopen
  waar ben je: waar zit je, waar zit jij
  heb je: hebbie, hebje
  kun je: kunje, kujje
  verdieping 1: eerste verdieping, 1 e verdieping, eerste etage
  verdieping 2: tweede verdieping, 2 e verdieping, tweede etage
  verdieping 3: derde verdieping, 3 e verdieping, derde etage

alike:
  lader: oplader, laadstation, laadpunt, laadpaal, oplaadpunt, oplaadstation, basis, dock
  trap: trappen, trappenhuis
  lab: laboratorium
  receptie: balie
  eetzaal: kantine, restaurant, eetkamer
  huiskamer: woonkamer, zitkamer
  binnentuin: binnenplaats
  wasserij: wasruimte, waskamer
  lunchblad: middageten, maaltijd
  maaltijd: lunch, middageten, avondeten
  post: brieven, brief
  kleed: tapijt, vloerkleed
  tapijt: kleed, vloerkleed
  helling: hellingbaan, oprit

other_words: bad bed been bel bier boek boos brand bril broer brood dag dier dood dorst eten feest fiets
  geld haar hand heet hond huis kaas kamp kan kant kast kat kind klaas koek koken koud kraan krant laat lamp
  leuk leven lezen lied lief licht lijst man melk moe mooi naam nacht pijn pil pillen post praten raam ramen
  regen slapen soep spelen stoel tafel tas tijd toilet trek trein vader vis voet vrouw warm wassen water
  weer wijn zien zingen zoon zus zuster

concepts:
  "": de, het, een, er, hé, hey, hoi, hallo, dag, robot, robotje, alsjeblieft, alstublieft, sorry, pardon, zeg, nou,
    eens, even, eigenlijk, toch, wel, dan, dus, maar, ook, gewoon, precies, ongeveer, misschien, soms, weer, zelf,
    met, af, uit, aan, mee, om, te, zo, eh, uh, joh, hoor, jongen, vriend, lieverd, bedankt, dank je, goedemorgen,
    goedemiddag, goedenavond, allemaal, tegelijk, in totaal, altijd, steeds, echt, trouwens, heel, helemaal, per keer,
    in een keer, aan het, wat voor, enige, jezelf, alleen, ervan, binnen, sorry dat ik stoor, mag ik wat vragen,
    vraagje, schat, meneer, hee, ha, hoi hoi, ooit nog, nou eigenlijk, zeker, nog even, graag, dankjewel, toevallig,
    zoal, rechtstreeks, direct, meteen, zelfstandig, goeiemorgen, goeiemiddag, goeiedag, eindelijk, nogal, best, heus,
    immers, natuurlijk, namelijk, blijkbaar, meestal, normaal, vaak, zomaar, hun, jongeman, lieve, kleine, beste,
    excuseer, mevrouw, alvast, ondertussen, gelijk, snel, netjes, zeg maar, wel even, in vredesnaam, in hemelsnaam,
    pas, nog eens, opnieuw, nog een keer, aan de beurt, allebei, effe, zojuist nog, ermee, daarbij, eventjes
  ask: weet je, weet u, weet je of, weet u of, kun je me vertellen, kun je me zeggen, kunt u mij vertellen,
    kun je zeggen, kun je vertellen, vertel, vertel eens, ik wil weten, ik vraag me af, ik vraag me af of,
    mag ik vragen, denk je, denkt u, kun je uitleggen, leg uit, enig idee, verwacht je, kunt u mij zeggen,
    kunt u me zeggen, kun je mij zeggen, kun je mij vertellen, kunt u me vertellen, kan je me vertellen,
    kan je me zeggen, kan je mij vertellen, kan je zeggen, kunt u zeggen, kunt u vertellen, ik vroeg me af,
    ik vroeg me af of, ik wil graag weten, weet jij, weet jij of, zeg eens
  you: je, jij, jou, jouw, u, uw, ge, gij
  i: ik, we, wij
  me: mij, me, ons, naar mij, bij mij, voor mij, bij ons, naar ons, mijn kamer, onze afdeling, mijn afdeling
  my: mijn, onze
  mine: de mijne, het mijne, die van mij, dat van mij, mijn bestelling, mijn spullen, mijn pakket, mijn pakje,
    onze bestelling, mijn bezorging
  it: dat, dit, die, deze, hem, ze, hij, ie, daarmee
  there: daar, daarheen, daarnaartoe, erheen, ernaartoe
  here: hier, hierheen, hiernaartoe
  back: terug
  back come: terugkomen, terugkomt
  and: en, of
  about: hoe zit het met, en hoe zit het met
  to: naar, voor, tot, totdat, richting, bestemd
  at: in, op, bij
  from: van, vandaan, vanaf, vanuit
  between: tussen
  through: door, via, langs, over, doorheen
  now: nu, nog, momenteel, op dit moment, nog steeds, op het moment, huidige, al de hele ochtend, al lang,
    al een tijd, nu weer, thans, nu nog
  yet: al, reeds, net, zojuist, tot nu toe, daarnet, zonet, inmiddels, onlangs, intussen

  why: waarom, hoezo, hoe komt het dat, om welke reden, wat is de reden, wat is de reden dat, vanwaar, waarvoor, reden
  where floor: welke verdieping, welke etage
  where: waar, welke kamer, locatie, positie, welke kamers, waar ergens, welke ruimte,
    welke afdeling, welke plek
  where you: waar sta je, waar sta jij, waar staat u
  where go: waarheen, waarnaartoe, bestemming, wat is je bestemming
  where what stop: waarop
  when: wanneer, hoe laat
  how_long: hoe lang, hoeveel tijd, hoeveel minuten, nog lang, hoeveel langer, langer, hoe lang nog
  how_far: hoe ver, hoeveel meter, nog ver
  how_many: hoeveel, hoe vaak, hoeveel keer
  how: hoe
  what: wat, welke, welk, waarmee
  who: wie
  if: als, wat als, stel, stel dat, indien, wat gebeurt er wanneer, mocht, in het geval dat
  if not: zonder
  status: status, nieuws, hoe staat het, hoe staat het met, voortgang, hoe staat het ervoor
  other: hoe laat is het, hoe gaat het, wie ben je, hoe werk je, wat is dat, wat is dit, wat ben je voor,
    hoe lang ben je, breng me naar, breng mij naar, mij naar, me naar, ons naar, me helpen, mij helpen, morgen

  is: is, ben, bent, zijn, wordt, worden, word, zit, zitten, ligt, liggen, bevind, bevindt, blijft, blijven
  have: heb, hebt, heeft, hebben
  past: was, waren, had, hadden, werd, werden, geleden, lag
  future: zal, zul, zult, zullen, zou, zouden, straks, van plan, later, binnenkort, wil, wilt, zo meteen, zometeen
  can: kan, kun, kunt, kunnen, mag, mogen, in staat, mogelijk, lukt
  can past: kon, gelukt
  can what: wat doe je zoal, vaardigheden, mogelijkheden
  can what not: beperkingen
  must: moet, moeten, nodig, hoef, hoeft
  must past: moest
  not: niet, geen, nooit
  avoid: vermijd, vermijdt, vermijden, mijd, mijdt, ontwijk, ontwijkt, overslaan, sla, omheen
  avoid past: vermeden, overgeslagen
  instead: in plaats van, in plaats daarvan, ipv, liever
  better: sneller, korter, makkelijker, beter, handiger, kortste, snelste, kortere, snellere

  go: ga, gaat, gaan, rij, rijd, rijdt, rijden, heen, naartoe, toe, onderweg, op weg, loop, loopt, lopen, beweeg,
    beweegt, bewegen, bezoek, bezoeken, passeer, bereiken, bereik, verder, doorrijden, klimmen, oprijden, langsgaan,
    rijd door, rol, rolt, kruisen, oversteken, afsnijden, binnengaan, ingaan, naar binnen, erdoor, erlangs, doorgaan
  go past: geweest, ging, gegaan, reed, gereden, bezocht, bereikt, gebleven, langsgeweest
  come: kom, komt, komen, aankomen, arriveert, arriveer, langskomen, eraan, aankomt, verwachten, arriveren,
    eraan komen, komt eraan
  come past: kwam, kwamen, gekomen, aangekomen, gearriveerd
  use: neem, neemt, nemen, gebruik, gebruikt, gebruiken, pak, pakt, pakken, kies, kiest, kiezen, duurt, duren
  use past: nam, genomen, gebruikte, koos, gekozen, duurde, geduurd, gepakt
  deliver: breng, brengt, brengen, bezorg, bezorgt, bezorgen, bezorging, bezorgingen, lever, levert, leveren,
    afleveren, geef, geeft, geven, afgeven, krijgt, uitladen, wegbrengen, leveringen, rondbrengen, langsbrengen,
    neerzetten, uitdelen, ontvang, ontvangt
  deliver past: gebracht, bracht, bezorgd, geleverd, afgeleverd, afgegeven, gegeven, gaf, gekregen, kreeg, ontvangen,
    weggebracht, uitgeladen, gehad, langsgebracht, rondgebracht, neergezet
  fetch: haal, haalt, halen, ophalen, inladen, oppakken, ophaalt
  fetch past: gehaald, opgehaald, haalde, ingeladen, opgepakt, meegenomen
  carry: draag, draagt, dragen, vervoer, vervoert, vervoeren, bij je, bij u, aan boord, meenemen, dienblad, lading,
    sjouw, sjouwt, sjouwen, in je bak, op je dienblad, bakje, je bak, je bakje, in je bakje, je blad, op het blad,
    op je blad, laadbak, bij jou, bij zich
  charge: opladen, laden, laad, laadt, bijladen
  charge past: opgeladen, geladen
  doing: doe, doet, doen, uitvoeren, mee bezig, bezig met, spook, uitspoken, aan het werk, uitvoert
  doing past: gedaan, deed, uitgevoerd
  happen: gebeurt, gebeuren
  happen past: gebeurd, gebeurde
  finish: klaar, afmaken, afronden, gereed
  finish past: afgerond, afgemaakt, voltooid
  stop: stop, stopt, stoppen, gestopt, stopte, sta, staat, staan, stil, stilstaan, wacht, wachten, vast, vastgelopen,
    houdt je tegen, pauze, verdwaald, wacht al, blijf staan, blijft staan, stilstaat, staat stil, vastzit, zit vast
  stop past: gewacht, stond, stilgestaan, vastgezeten
  help: hulp, helpen, kan ik helpen, kan ik je helpen, kan ik u helpen, kan ik iets doen, assistentie, hulp nodig,
    duwtje, moet ik opzij, moet ik aan de kant, zal ik helpen, zal ik opzij gaan, zal ik aan de kant gaan,
    zal ik de deur openhouden, moet ik iemand roepen, moet ik iemand halen, zal ik iemand halen

  ok: goed, oké, ok, in orde, prima, volgens plan, gaat het wel, soepel
  ok past: goedgegaan, goed verlopen
  wrong: mis, fout, fouten, probleem, problemen, storing, storingen, aan de hand, moeite, moeilijkheden, verkeerd,
    obstakels, misgaan, mankeert, scheelt, tegengekomen, bijzonders, hapert, haperingen, gedoe, pech, tegenslag, last,
    bijzonderheden, incidenten, hindernissen, foutmelding, foutmeldingen, belemmeringen
  wrong past: misgegaan, foutgegaan, mislukt, misging, omgekeerd, opgegeven, misgelopen, problemen gehad,
    storingen gehad, last gehad, pech gehad, moeite gehad, opgehouden, tegengehouden, gehinderd
  late: laat, te laat, zo lang, langzaam, traag, vertraging, vertraagd, oponthoud
  blocked: dicht, gesloten, afgesloten, geblokkeerd, blokkeert, versperd, kapot, stuk, defect, buiten gebruik, buiten werking,
    op slot, uitvalt, valt uit, niet werkt, het niet doet, kapotgaat, sluit, kwijt
  hazard: nat, natte, druk, bezet, vol, gedweild, dweilen, dweil
  open: open, openen, openmaken, opendoen, werkt, werken, toegankelijk
  busy: bezig, het druk
  free: vrij, beschikbaar
  low: leeg, laag, bijna leeg, opraakt, raakt, leegraakt, leegloopt
  enough: genoeg, voldoende
  battery: accu, batterij, stroom, energie, procent, accuniveau, accu vol, batterij vol, accu nog vol
  battery how_many: hoe vol is je accu, hoe vol is je batterij, hoe vol is de accu, hoe vol is de batterij, hoe vol is uw accu
  battery status: hoe staat het met je accu, hoe gaat het met je accu, hoe is het met je accu
  capacity: capaciteit, laadvermogen
  near: bijna

  things: iets, alles, dingen, ding, spullen, pakketten, pakjes, ergens, stap, stappen, bestellingen, bestelling
  errand: opdracht, opdrachten, taak, taken, klus, klussen, doel, rit, ritten, ronde, werk, dienst
  plan: plan, planning, plannen, gepland, lijst, wachtrij, programma
  way: weg, route, kant, pad, deze kant, die kant, deze weg, deze route
  way else: omweg, lange weg
  door: deur, deuren
  else: anders, andere, meer, meer dan, verder nog, meerdere
  left: te doen, te gaan, resterend, rest, nog te doen, nog over

  first: eerst, eerste, als eerste, eerder, begin met, voorrang
  start past: begonnen, gestart
  depart past: verlaten
  sequence: deze volgorde, die volgorde
  punctual: op tijd
  before: voordat, eerder dan, alvorens
  after: na, daarna, nadat, hierna, erna
  last: laatst, laatste, als laatste, voor het laatst, vorige, de laatste keer
  next: volgende, vervolgens, wat nu
  today: vandaag, vanmiddag, vanavond
  yesterday: gisteren
  morning: vanochtend, vanmorgen
  week: deze week, afgelopen week
  hour: afgelopen uur, laatste uur
  ever: ooit, wel eens
  because: want, omdat
  person: iemand, iemand anders
  receive deliver: krijg, krijgen
  obstacle: kar, karretje, rolstoel, rollator, pallet
  stop in_way: in de weg
  can carry: past, passen
  shutting: afsluiten, sluiten, blokkeren, afzetten, dichtdoen
  can what you: waar kan ik je voor gebruiken, waar kan ik u voor gebruiken, waar ben je goed in, waar dien je voor
  can open: open krijgen, openkrijgen
  get: vind, vindt, vinden
  get past: gevonden
  number: beide, samen
  second: tweede
  what past doing: samenvatting
  why not: wat is er tegen, wat heb je tegen
