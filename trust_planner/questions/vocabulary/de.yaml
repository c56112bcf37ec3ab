# en.yaml explains the keys. No native speaker has checked this.
compounds: true
letters: {ae: a, oe: o, ue: u}
endings: ern en er es e n s
present_endings: e st est t et en
inversion: true
sounds: {ph: f, ck: k}
numbers: "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn
  sechzehn siebzehn achtzehn neunzehn zwanzig"
articles: der die das den dem ein eine einen einem einer mein meine nummer
qualifiers: auf für im in von
floors: etage stock stockwerk
floor_adverbs: oben unten
universals: alles alle allen
closing_purpose: gut
lead_ins: ok, okay, ja, nein, gut, warte, moment, hör mal, du
tags: oder, die, der, das, oder nicht, oder was, gell, nicht wahr, richtig, ja, heute, für mich
relays: will wissen, möchte wissen, fragt, lässt fragen
opening_hours: offen geöffnet geschlossen

spellings:
  nicht: nich, net, ned
  hast du: haste
  bist du: biste
  kannst du: kannste
  machst du: machste
  gab es: gabs
  wann: wan
  warum: warm, warun
  gibt es: gibts
  geht es: gehts
  etwas: irgendwas, irgendetwas
  wie viel: wieviel, wie viele, wieviele
  wie lange: wielange, wie lang
  gerade: grad, grade
  eine: ne
  einen: nen
  treppe steigen: treppensteigen
  etage 1: erste etage, ersten etage, ersten stock, erster stock, stock 1
  etage 2: zweite etage, zweiten etage, zweiten stock, zweiter stock, stock 2
  etage 3: dritte etage, dritten etage, dritten stock, dritter stock, stock 3

alike:
  aufzug: fahrstuhl, lift
  fahrstuhl: aufzug, lift
  lift: aufzug, fahrstuhl
  flur: gang, korridor
  gang: flur, korridor
  ladestation: ladegerät, basis, dock, ladeplatz
  labor: laboratorium
  empfang: rezeption
  eingangshalle: foyer, lobby
  lager: lagerraum
  briefe: post
  post: briefe
  essen: mahlzeit, mittagessen, abendessen
  wäsche: bettwäsche, laken

other_words: alt arzt bad bett bier brille brot buch durst essen fenster frau geld haar hand haus heiß heißt hund
  kaffee kalt katze kind kochen kuchen lachen lampe leben lesen licht lieben liebst machen magst mann milch müde mutter name
  nacht putzen regen schlafen sehen singen sohn spielen stuhl suppe tanzen tasche tee tisch toilette vater
  waschen wasser wein wetter zeit

concepts:
  "": der, die, das, den, dem, des, ein, eine, einen, einem, einer, hey, hallo, hi, he, roboter, bitte,
    entschuldigung, sag mal, mal, denn, eigentlich, doch, wohl, dann, also, aber, auch, einfach, genau, ungefähr,
    etwa, vielleicht, wieder, selbst, selber, mit, ab, aus, an, um, so, äh, ähm, na, danke, guten morgen, guten tag,
    alles so, gleichzeitig, auf einmal, insgesamt, immer, wirklich, überhaupt, allein, alleine, dich, sich, dir, da,
    her, irgendwelche, ganz, bloß, nur, kleiner, rein, hinein, entschuldigen sie, entschuldige, verzeihung,
    kurze frage, kurz, halt, eh, moin, servus, guten abend, zufällig, direkt, selbstständig, bitte schön, gern, gerne,
    sorry, endlich, natürlich, sicher, bestimmt, ja, ziemlich, echt, bisschen, ein bisschen, normalerweise, meistens,
    oft, sofort, schnell, übrigens, sowieso, ohnehin, tatsächlich, lieber roboter, junger mann, grüß gott, tag,
    zum teufel, um himmels willen, dass, daran, davon, dafür, drauf, drin, hoch, runter, rauf, raus, rüber, irgendwie,
    irgendein, irgendeine, irgendwelchen, eines, des weges, nochmal, noch mal, noch einmal, erneut, dran,
    an der reihe, an die reihe, eigentlich noch, jedes mal, ständig, extra, herein, heran
  ask: weißt du, wissen sie, weißt du ob, kannst du mir sagen, können sie mir sagen, kannst du mir sagen ob, sag mir,
    ich möchte wissen, ich will wissen, ich frage mich, darf ich fragen, glaubst du, denkst du, erklär mir, ob,
    kannst du mir verraten, könntest du mir sagen, könnten sie mir sagen, kannst du sagen, ich wüsste gern,
    ich wollte fragen, ich würde gern wissen, sagen sie mal
  you: du, sie, dein, deine, deinen, deinem, deiner, ihr, ihre, ihren, ihnen
  i: ich, wir
  me: mir, mich, uns, zu mir, zu uns, für mich, für uns, mein zimmer, unsere station
  my: mein, meine, meinen, meinem, unser, unsere
  mine: meins, meines, meine bestellung, meine lieferung, meine sachen, mein paket, unsere lieferung, unsere bestellung
  it: es, ihn, dies, diese, dieser, diesen, damit
  there: dort, dorthin, dahin
  here: hier, hierher
  back: zurück
  back come: zurückkommen, wiederkommen
  and: und, oder
  about: was ist mit, wie ist es mit
  to: zu, zum, zur, nach, ins, für, bis, richtung
  at: in, im, auf, am, bei, beim
  from: von, vom
  between: zwischen
  through: durch, über, durchs, übers, vorbei, entlang
  now: jetzt, gerade, noch, im moment, momentan, aktuell, zurzeit, nun, immer noch, aktuelle, aktueller, schon lange,
    schon ewig, die ganze zeit
  yet: schon, bereits, bisher, vorhin, eben, bis jetzt, kürzlich, inzwischen

  why: warum, wieso, weshalb, wozu, aus welchem grund, wofür, weswegen, wie kommt es dass
  where floor: welche etage, welcher etage, welchem stock, welchem stockwerk, welches stockwerk
  where: wo, standort, position, welchem raum, welchen raum, welcher raum,
    welchem zimmer, welches zimmer
  where you: wo stehst du, wo stehen sie
  where go: wohin, ziel, was ist dein ziel
  where from: woher
  what stop: worauf
  when: wann, um wie viel uhr
  how_long: wie lange, wie viel zeit, wie viel minuten, noch lange, wie viel länger, länger, wie lange noch
  how_far: wie weit, wie viel meter, noch weit
  how_many: wie viel, wie oft
  how: wie
  what: was, welche, welcher, welchen, welches, womit, woran, welchem
  who: wer, wen, wem
  if: wenn, falls, was wenn, angenommen, was wäre wenn
  if not: ohne
  status: status, wie läuft es, wie läufts, stand der dinge, neuigkeiten
  other: wie spät ist es, wie geht es, wer bist du, wie funktionierst du, was ist das, was bist du,
    woher kommst du eigentlich, mich zum, mich zur, mich ins, mich nach, mir helfen, morgen

  is: ist, bist, sind, bin, sein, gibt es, liegt, liegen, befindest, befindet, befinden, steckst, steckt, bleibt,
    bleiben, stecken, liegst
  have: hast, hat, haben, habe, hab
  past: war, waren, hatte, hattest, hatten, wurde, wurden, worden, gab es
  future: wirst, wird, werden, würde, würdest, wäre, gleich, später, bald, willst, vor zu
  can: kannst, kann, können, könntest, könnten, darfst, darf, dürfen, in der lage, möglich, schaffst
  can past: konntest, konnte, geschafft
  can what: fähigkeiten
  can what not: einschränkungen, grenzen
  must: musst, muss, müssen, brauchst, braucht, brauchen, sollst, soll, sollen, nötig, brauche, bräuchte
  must past: musstest, musste, gebraucht
  not: nicht, kein, keine, keinen, nie, niemals
  avoid: meidest, meiden, vermeidest, vermeiden, umfährst, umgehst, überspringst
  avoid past: gemieden, vermieden, umfahren, ausgelassen
  instead: statt, anstatt, stattdessen, anstelle, lieber
  better: schneller, kürzer, einfacher, besser, kürzeren, kürzesten, schnelleren
  better way: abkürzung

  go: fährst, fährt, fahren, fahre, gehst, geht, gehen, hin, unterwegs, auf dem weg, bewegst, bewegen, besuchst,
    erreichen, erreichst, weiter, weiterfahren, steigen, läufst, laufen, betreten, rollst, überqueren, durchfahren,
    reinfahren, hinfahren, passierst, abkürzen, durchkommen, hinkommen
  go past: warst, gewesen, gefahren, gegangen, fuhrst, ging, besucht, erreicht, geblieben, gelaufen, lief
  come: kommst, kommt, kommen, ankommen, eintreffen, vorbeikommen, komme, ankommst, ankommt
  come past: kam, kamen, gekommen, angekommen, eingetroffen
  use: nimmst, nimmt, nehmen, benutzt, benutzen, nutzt, nutzen, wählst, dauert, dauern
  use past: genommen, nahmst, gewählt, gedauert, dauerte
  deliver: bringst, bringt, bringen, lieferst, liefert, liefern, lieferung, lieferungen, abgeben, gibst, ausladen,
    abliefern, zustellen, bekommt, ausliefern, verteilst, austragen, abstellen, ablegen, vorbeibringen, hinbringen
  deliver past: gebracht, geliefert, abgegeben, ausgeladen, abgeliefert, zugestellt, bekommen, erhalten, ausgeliefert,
    übergeben, abgestellt, abgelegt, vorbeigebracht, verteilt
  fetch: holst, holt, holen, abholen, einladen, aufnehmen
  fetch past: geholt, abgeholt, eingeladen, aufgenommen, mitgenommen, eingesammelt
  carry: trägst, tragen, dabei, bei dir, an bord, transportierst, transportieren, geladen, mitnehmen, ladung, tablett,
    schleppst, auf dem tablett
  charge: laden, aufladen, lädst, nachladen
  charge past: aufgeladen
  doing: machst, macht, machen, tust, tun, treibst, arbeitest, erledigst, erledigen
  doing past: gemacht, getan, erledigt
  happen: passiert, passieren, geschieht
  happen past: geschehen, ist passiert
  finish: fertig, beenden, abschließen
  finish past: beendet, abgeschlossen
  stop: stehst, steht, stehen, still, hältst, anhalten, angehalten, wartest, warten, wartet, fest, stoppst, gestoppt,
    stehen geblieben, stehengeblieben, rum, herum, pause, warte, stehe, steckst fest, hängst, hängst fest,
    bleibst stehen
  stop past: gewartet, standest, festgesteckt
  help: hilfe, helfen, kann ich helfen, kann ich dir helfen, kann ich ihnen helfen, unterstützung, soll ich helfen,
    soll ich dir helfen, soll ich platz machen, soll ich zur seite gehen, soll ich jemanden holen,
    soll ich jemanden rufen, soll ich die tür aufhalten, soll ich aus dem weg gehen

  ok: gut, okay, ok, in ordnung, nach plan, glatt, klar
  ok past: geklappt, gutgegangen
  wrong: schief, falsch, fehler, problem, probleme, störung, störungen, los, schwierigkeiten, hindernisse, ärger,
    stimmt nicht, panne, pannen, vorfälle, zwischenfälle, hakt, klemmt
  wrong past: schiefgegangen, schiefgelaufen, fehlgeschlagen, gescheitert, umgekehrt, aufgegeben, aufgehalten,
    behindert
  late: spät, zu spät, so lange, langsam, verspätung, verspätet, verzögerung, verzögerungen
  blocked: gesperrt, geschlossen, blockiert, versperrt, kaputt, defekt, außer betrieb, ausfällt, fällt aus,
    verschlossen, nicht funktioniert, nicht geht, zu ist, fehlt, fehlen, nicht aufgeht, zu bleibt, nicht fährt,
    steckenbleibt, stecken bleibt
  hazard: nass, nasse, nassen, voll, überfüllt, besetzt, wischen, gewischt
  open: offen, öffnen, aufmachen, funktioniert, zugänglich, geöffnet
  busy: beschäftigt, zu tun
  free: frei, verfügbar
  low: leer, niedrig, schwach, alle
  enough: genug, reicht, ausreichend
  battery: akku, batterie, strom, energie, prozent, akkustand, ladestand, akku voll
  battery how_many: wie voll ist dein akku, wie voll ist der akku, wie voll ist deine batterie
  capacity: kapazität
  near: fast

  things: etwas, alles, dinge, sachen, pakete, paket, irgendwo, schritt, schritte
  errand: auftrag, aufträge, aufgabe, aufgaben, job, fahrt, fahrten, runde, tour, schicht
  plan: plan, geplant, liste, warteschlange, programm, hast du vor, hast du jetzt vor, hast du noch vor,
    hast du heute vor
  way: weg, route, strecke, diesen weg, hier lang, lang
  way else: umweg
  door: tür, türen
  else: sonst, andere, anderen, mehr, mehr als, mehrere, außerdem
  left: übrig, noch zu tun, rest, vor dir

  first: zuerst, erst, als erstes, früher, vorrang, als erster, als erste
  start past: angefangen, losgefahren, gestartet
  depart past: verlassen
  sequence: diese reihenfolge, dieser reihenfolge
  punctual: pünktlich
  before: vor, bevor, vorher
  after: danach, nachdem, anschließend
  last: zuletzt, letzte, letzten, letztes, als letztes, das letzte mal, als letzter, als letzte, zum schluss, am ende
  next: nächstes, als nächstes, nächste, nächster, nächsten
  today: heute
  yesterday: gestern
  morning: heute morgen, heute früh, heute vormittag
  week: diese woche
  hour: letzten stunde, letzte stunde
  ever: jemals, je
  because: weil
  person: jemand, jemanden, jemandem
  receive deliver: bekomme, kriege, kriegen
  i receive deliver: bekommen wir
  obstacle: wagen, rollstuhl, rollator, palette, stapler
  stop in_way: im weg
  go you: willst du hin
  can carry: passt, passen
  shutting: sperren, absperren, blockieren, versperren, zumachen
  why not: was spricht gegen, was hast du gegen
  what plan: was steht an, was steht noch an, was steht heute an, was steht heute noch an
  can what you: wofür kann man sie einsetzen, wofür kann man dich einsetzen, wofür bist du da, wozu bist du da
  get: findest, finden
  get past: gefunden
  number: beide, zusammen
  second: zweites, als zweites
  what past doing: zusammenfassung
