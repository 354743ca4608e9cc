from verifier.model.opaque import Sealer as Sealer
