import json

from verifier.testing.contract import DomainContract

IMAGE = {"Id": "sha256:1", "RootFS": {}, "RepoTags": ["app:1"], "Config": {}}


def container(name, text, secret):
    labels = {"com.docker.compose.project": "shop", "com.docker.compose.service": name, "text": text}
    return {
        "Id": name,
        "Name": f"/shop-{name}-1",
        "Image": IMAGE["Id"],
        "State": {"Status": "running"},
        "Config": {"Image": "app:1", "Labels": labels, "Env": [f"KEY={secret}"]},
        "HostConfig": {"NetworkMode": "none"},
        "Mounts": [],
        "NetworkSettings": {"Networks": {"none": {}}},
    }


class TestCompose(DomainContract):
    domain = "compose"

    def arguments(self, folder, desired, observed, secret):
        common = {"image": "app:1", "network_mode": "none", "environment": {"KEY": secret}}
        services = {name: common | {"labels": {"text": text}} for name, text in desired.items()}
        (folder / "config.json").write_text(json.dumps({"name": "shop", "services": services}))
        (folder / "dump.json").write_text(json.dumps([IMAGE, *(container(*each, secret) for each in observed.items())]))
        return {"desired": folder / "config.json", "observed": folder / "dump.json", "complete": True}
