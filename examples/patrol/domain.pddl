; Durative actions, as PlanSys2 wants them.
(define (domain patrol)
  (:requirements :strips :typing :fluents :durative-actions)
  (:types robot place)
  (:predicates (robot_at ?r - robot ?p - place) (path ?from ?to - place) (lit ?p - place)
               (dock ?p - place) (charged ?r - robot) (inspected ?p - place))
  (:functions (seconds ?from ?to - place))
  (:durative-action move
    :parameters (?r - robot ?from ?to - place)
    :duration (= ?duration (seconds ?from ?to))
    :condition (and (at start (robot_at ?r ?from)) (at start (path ?from ?to))
                    (over all (lit ?to)))
    :effect (and (at start (not (robot_at ?r ?from))) (at end (robot_at ?r ?to))))
  (:durative-action charge
    :parameters (?r - robot ?p - place)
    :duration (= ?duration 20)
    :condition (and (over all (robot_at ?r ?p)) (at start (dock ?p)))
    :effect (at end (charged ?r)))
  (:durative-action inspect
    :parameters (?r - robot ?p - place)
    :duration (= ?duration 8)
    :condition (and (over all (robot_at ?r ?p)) (at start (charged ?r)))
    :effect (at end (inspected ?p))))
