; The robot is an object, as it is in many published domains.
(define (domain hotel)
  (:requirements :strips :typing :negative-preconditions :action-costs :numeric-fluents)
  (:types bot location cargo)
  (:predicates (bot_at ?r - bot ?l - location) (corridor ?a ?b - location)
               (shaft ?a ?b - location) (flight ?a ?b - location)
               (elevator_ok) (climber ?r - bot) (closed ?l - location) (socket ?l - location)
               (cargo_at ?c - cargo ?l - location) (holding ?r - bot ?c - cargo))
  (:functions (seconds ?a ?b - location) (battery ?r - bot) (total-cost))
  (:action roll
    :parameters (?r - bot ?a ?b - location)
    :precondition (and (bot_at ?r ?a) (corridor ?a ?b) (not (closed ?b)) (>= (battery ?r) 1))
    :effect (and (not (bot_at ?r ?a)) (bot_at ?r ?b) (decrease (battery ?r) 1)
                 (increase (total-cost) (seconds ?a ?b))))
  (:action take_elevator
    :parameters (?r - bot ?a ?b - location)
    :precondition (and (bot_at ?r ?a) (shaft ?a ?b) (elevator_ok))
    :effect (and (not (bot_at ?r ?a)) (bot_at ?r ?b) (increase (total-cost) 60)))
  (:action climb_stairs
    :parameters (?r - bot ?a ?b - location)
    :precondition (and (bot_at ?r ?a) (flight ?a ?b) (climber ?r))
    :effect (and (not (bot_at ?r ?a)) (bot_at ?r ?b) (increase (total-cost) 20)))
  (:action pick_up
    :parameters (?r - bot ?c - cargo ?l - location)
    :precondition (and (bot_at ?r ?l) (cargo_at ?c ?l))
    :effect (and (not (cargo_at ?c ?l)) (holding ?r ?c) (increase (total-cost) 15)))
  (:action drop_off
    :parameters (?r - bot ?c - cargo ?l - location)
    :precondition (and (bot_at ?r ?l) (holding ?r ?c))
    :effect (and (not (holding ?r ?c)) (cargo_at ?c ?l) (increase (total-cost) 30)))
  (:action recharge
    :parameters (?r - bot ?l - location)
    :precondition (and (bot_at ?r ?l) (socket ?l))
    :effect (and (assign (battery ?r) 100) (increase (total-cost) 900))))
