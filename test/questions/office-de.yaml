# The office in German. No native speaker has checked it.
domain: ../../examples/office/domain.pddl
problem: ../../examples/office/problem.pddl
language: de
cost_unit: metres
features:
  avoids_wet_floors:
    description: Ich fahre nicht über nasse Böden.
    unaware: [{action: drive, drop_precondition: (not (wet ?to))}]
  has_badge:
    description: Mein Ausweis öffnet die Personaltüren.
    unaware: [{drop_fact: (badge)}]
  rides_lifts:
    description: Ich kann den Aufzug rufen und damit fahren.
    unaware: [{action: ride-lift, remove: true}]
  single_tray:
    description: Ich trage nur ein Paket auf einmal.
    unaware: [{action: load, drop_effect: (not (tray-free))}]
phrases:
  drive: weiterfahren (Ziel ist {to})
  pass-door: die Personaltür nehmen
  ride-lift: den Aufzug nehmen
  load: "{x} einladen"
  unload: "{x} ausladen"
  wet: "{p} hat einen nassen Boden"
  mail: die Poststelle
  lobby: die Eingangshalle
  kitchen: die Küche
  lab: das Labor
  atrium: das Atrium
  ramp: die Rampe
  studio: das Studio
  landing: der Treppenabsatz
  store: das Lager
  letters: die Briefe
  samples: die Proben
