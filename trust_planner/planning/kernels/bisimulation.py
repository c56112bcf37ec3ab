"""Finding the places in a plan space whose futures score alike, by hashing ever deeper."""

from trust_planner.planning.kernels.compiled import Ints, Records, helper, kernel
from trust_planner.planning.kernels.keyset import mixed


@helper
def eleven_digits(bits: int) -> int:
    """A float's bits, without those in which sums in different orders differ."""
    return (bits + 2**14) >> 15


@kernel
def label_edges(states: Records, edges: Records, row_bits: Ints, marks: Ints, labels: Ints) -> None:
    """Hash all that the search reads of each edge but its action and its target."""
    for number in range(len(states)):
        state = states[number]
        for index in range(state.first, state.end):
            edge = edges[index]
            row = state.first_row + index - state.first
            label = mixed(mixed(mixed(1, state.applicable), edge.cost), marks[edge.target])
            for model in range(row_bits.shape[1]):
                label = mixed(label, eleven_digits(row_bits[row, model]))
            labels[index] = label


@kernel
def refine(spans: Records, steps: Records, labels: Ints, blocks: Ints, refined: Ints) -> None:
    """Look one step further: hash each node's steps, in any order, with their targets' blocks."""
    for node in range(len(spans)):
        digest = 0
        for index in range(spans[node].first, spans[node].end):
            step = steps[index]
            digest += mixed(labels[step.edge] + step.waste, blocks[step.target])
        refined[node] = digest
