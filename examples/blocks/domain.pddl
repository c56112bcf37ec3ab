(define (domain towers)
  (:requirements :strips :typing :negative-preconditions)
  (:types block)
  (:predicates (rests-on ?upper ?lower - block) (on-table ?b - block) (covered ?b - block)
               (held ?b - block) (busy))
  (:action lift
    :parameters (?b - block)
    :precondition (and (on-table ?b) (not (covered ?b)) (not (busy)))
    :effect (and (not (on-table ?b)) (held ?b) (busy)))
  (:action take-off
    :parameters (?b ?from - block)
    :precondition (and (rests-on ?b ?from) (not (covered ?b)) (not (busy)))
    :effect (and (not (rests-on ?b ?from)) (not (covered ?from)) (held ?b) (busy)))
  (:action set-down
    :parameters (?b - block)
    :precondition (held ?b)
    :effect (and (not (held ?b)) (on-table ?b) (not (busy))))
  (:action put-on
    :parameters (?b ?onto - block)
    :precondition (and (held ?b) (not (covered ?onto)) (not (held ?onto)))
    :effect (and (not (held ?b)) (rests-on ?b ?onto) (covered ?onto) (not (busy)))))
