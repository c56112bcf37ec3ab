"""Which actions charge the robot."""

from trust_planner.scenario.pddl.syntax import Action, Arithmetic, Domain, Update
from trust_planner.scenario.places import destinations


def charging_actions(domain: Domain) -> frozenset[str]:
    """Those with `charge` in their name, or that refill in one place what moving uses up."""
    actions = domain.actions.values()
    moves = [action for action in actions if destinations(action)]
    used_up = {update.term[0] for move in moves for update in move.updates if _lowers(update)}

    def refills(action: Action) -> bool:
        raised = {update.term[0] for update in action.updates if not _lowers(update)}
        return action not in moves and bool(raised & used_up)

    return frozenset(action.name for action in actions if refills(action) or _is_so_named(action))


def _is_so_named(action: Action) -> bool:
    words = action.name.replace("_", "-").split("-")
    return not destinations(action) and not {"charge", "recharge"}.isdisjoint(words)


def _lowers(update: Update) -> bool:
    amount = update.amount
    if isinstance(amount, Arithmetic):
        return (amount.operator, len(amount.operands)) == ("-", 1)
    return isinstance(amount, int | float) and amount < 0
