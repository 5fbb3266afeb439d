from verify.ledger.claim import Claim
from verify.ledger.ledger import Ledger


def outcome(write_proof, **others):
    """The result of a claim with this proof, beside other claims that it may rest on."""
    proofs = {"main": write_proof, **others}
    return Ledger(Claim(id, "", "", "holds", write) for id, write in proofs.items()).result("main")
