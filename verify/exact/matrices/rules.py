"""The textbook rules that the rewriter trusts. A proof lists those that it used."""

from enum import StrEnum


class Rule(StrEnum):
    RING = "matrix products associate and distribute, and (AB)ᵀ = BᵀAᵀ"
    ORTHOGONAL = "UᵀU = UUᵀ = I for an orthogonal U, which a signed permutation is"
    SYMMETRIC = "a Hessian, a symmetric matrix and its powers equal their transposes"
    INVERSE = "A⁻¹A = AA⁻¹ = I, (Aᵀ)⁻¹ = (A⁻¹)ᵀ, and (AB)⁻¹ = B⁻¹A⁻¹ for square A and B"
    POWER = "(UAUᵀ)ʳ = UAʳUᵀ for an orthogonal U and a positive definite A"
    KRONECKER = "A ⊗ B is bilinear, (A ⊗ B)ᵀ = Aᵀ ⊗ Bᵀ and (A ⊗ B)(C ⊗ D) = AC ⊗ BD"
    VEC = "vec is linear, mat undoes it, and (A ⊗ B) vec(X) = vec(BXAᵀ)"
    BLOCKS = "block matrices multiply block by block"
    REORDERING = "an entrywise formula commutes with reordering and transposing the entries"
    SIGNS = "an odd entrywise formula passes changes of sign on, and an even one drops them"
    CHAIN = "the chain rule: ∇(l∘A)(x) = Aᵀ∇l(Ax) and ∇²(l∘A)(x) = Aᵀ∇²l(Ax)A"
