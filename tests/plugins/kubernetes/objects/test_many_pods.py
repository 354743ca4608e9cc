"""A workload with more Pods than an expression may range over is still judged."""

import verifier
from verifier.cel.api import MAX_ITERATIONS


def test_one_crashing_pod_among_thousands():
    count, spec = MAX_ITERATIONS // 2, {"containers": [{"name": name, "image": "a:1"} for name in "abc"]}
    place = {"name": "agent", "namespace": "till"}
    declared = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": place, "spec": {"template": {"spec": spec}}}
    served = place | {"uid": "u", "resourceVersion": "1"}
    owned = served | {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent"}]}
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": owned | {"name": f"p{n}"}, "spec": spec} for n in range(count)
    ]
    pods[-1]["status"] = {"containerStatuses": [{"name": "b", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}
    observed = declared | {"metadata": served, "status": {"observedGeneration": 1}}
    [finding] = verifier.verify(desired=[declared], observed=[observed, *pods]).all_findings()
    assert finding.code == "failed" and finding.message.endswith(f"b in p{count - 1}")
