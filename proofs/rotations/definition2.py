"""Definition 2: the shapes of its last layer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import sympy

from proofs.rotations.engine_tests import agree, problem, value_of
from verify.claims import Proof, claim, matrices
from verify.exact.matrices.terms import Term
from verify.ledger.records import Check


def weights_and_biases(widths: Sequence[Any]) -> list[tuple[Term, Term]]:
    """Wⱼ and bⱼ for j = 1, …, L + 1, from the widths d, m₁, …, m_(L+1)."""
    return [
        (matrices.symbol(f"W_{j}", rows, columns), matrices.symbol(f"b_{j}", rows))
        for j, (columns, rows) in enumerate(pairwise(widths), start=1)
    ]


def hidden_output(widths: Sequence[Any], index: int) -> Term:
    """h with that index in Eq. 15, where h₁ = x. The activation is tanh."""
    output = matrices.symbol("x", widths[0])
    for weights, bias in weights_and_biases(widths)[: index - 1]:
        output = matrices.entrywise(sympy.tanh, weights @ output + bias)
    return output


def last_layer_fits(widths: Sequence[Any], index: int) -> Check:
    weights, _ = weights_and_biases(widths)[-1]
    columns, entries = weights.shape[1], hidden_output(widths, index).shape[0]
    text = f"{weights} has as many columns, {columns}, as h_{index} has entries, {entries}"
    if columns == entries:
        return Check(text, "holds", "symbolic", "matrix shapes")
    witness = {"widths": str(list(widths)), "columns": str(columns), "entries": str(entries)}
    return Check(text, "fails", "certified", "matrix shapes", witness)


@claim("definition2", source="Definition 2, Eq. 15", expected="fails")
def printed_shapes_fit(proof: Proof) -> None:
    """With the shapes of Definition 2, the product of W_(L+1) and h_L is defined."""
    proof.conclude(
        last_layer_fits((2, 3, 1), index=1),
        why="Take L = 1, two inputs and three neurons. As h₁ is x, the hidden layer's output is "
        "h₂. So Eq. 15 skips the last hidden layer.",
    )


@claim("definition2-repaired", source="Definition 2, Eq. 15")
def shapes_fit_one_layer_on(proof: Proof) -> None:
    """Define hⱼ up to j = L + 1. The product of W_(L+1) and h_(L+1) is defined, for all widths."""
    widths = sympy.symbols("d m_1:4", integer=True, positive=True)
    proof.by_hand("each further hidden layer repeats the last one's shapes")
    proof.conclude(
        *(last_layer_fits((*widths[: depth + 1], 1), depth + 1) for depth in (1, 2, 3)),
        why="The proof of Lemma 8 numbers the layers in this way, and Definition 2 lists the "
        "activations up to L + 1.",
    )
    case, sizes = problem(10, (4, 3)), (10, 4, 3, 1)
    weights, biases = zip(*weights_and_biases(sizes), strict=True)
    network = weights[-1] @ hidden_output(sizes, 3) + biases[-1]
    arrays = (array.reshape(len(array), -1) for array in case.params)
    given = dict(zip((*weights, *biases), arrays, strict=True))
    inputs = hidden_output(sizes, 1)
    stated = [value_of(network, {**given, inputs: row[:, None]}) for row in case.x[:5]]
    found = case.network.forward(case.params, case.x[:5])
    proof.cross_check(agree("the engine computes this network", found, np.ravel(stated)))
