; Costs cannot be negative, so a fetch costs 11 less its fare. A plan has four fetches,
; and so earns 44 less its cost.
(define (domain taxi)
  (:requirements :strips :typing :action-costs)
  (:types corner guest count)
  (:predicates (taxi-at ?c - corner) (street ?from ?to - corner) (waits ?g - guest)
               (lives-at ?g - guest ?c - corner) (served ?n - count) (after ?n ?next - count))
  (:functions (block-price) (fare ?g - guest) (total-cost))
  (:action drive
    :parameters (?from ?to - corner)
    :precondition (and (taxi-at ?from) (street ?from ?to))
    :effect (and (not (taxi-at ?from)) (taxi-at ?to) (increase (total-cost) (block-price))))
  (:action fetch
    :parameters (?g - guest ?c - corner ?n ?next - count)
    :precondition (and (taxi-at ?c) (lives-at ?g ?c) (waits ?g) (served ?n) (after ?n ?next))
    :effect (and (not (waits ?g)) (not (served ?n)) (served ?next)
                 (increase (total-cost) (- 11 (fare ?g))))))
