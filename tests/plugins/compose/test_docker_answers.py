"""Where Docker's answers differ from Podman's. They are written by hand from Docker's source, not recorded."""

import hashlib
import json

import pytest

from support.cli import run
from verifier_compose import engine_settings as tuning
from verifier_compose.containers import entry_of

IMAGE = {"Id": "sha256:1", "RootFS": {}, "RepoTags": ["app:latest"], "Config": {"Cmd": ["serve"]}}
PLAIN = {"image": "app", "network_mode": "none"}
ALWAYS = {"RestartPolicy": {"Name": "always"}}
LABELLED = {"SecurityOpt": ["label=disable"], "CapAdd": ["CAP_NET_ADMIN"]}
LOG = {"Type": "json-file", "Config": {"max-size": "1m", "max-file": "3"}}
GPU = {"Driver": "", "Count": -1, "DeviceIDs": None, "Capabilities": [["gpu"]], "Options": {}}
RESERVED = {"resources": {"reservations": {"devices": [{"capabilities": ["gpu"], "count": -1}]}}}
NOFILE = {"Name": "nofile", "Soft": 1, "Hard": 2}
DEVICE = {"Devices": [{"PathOnHost": "/dev/a", "PathInContainer": "/dev/a", "CgroupPermissions": "rwm"}]}
PROXY = "http://proxy.example:3128"


def container(service, host, config=(), mounts=()):
    labels = {"com.docker.compose.project": "shop", "com.docker.compose.service": service}
    return {
        "Id": service * 32,
        "Name": f"/shop-{service}-1",
        "Image": "sha256:1",
        "State": {"Status": "running"},
        "Config": {"Image": "app", "Cmd": ["serve"], "Labels": labels, **dict(config)},
        "HostConfig": {"Runtime": "runc", "NetworkMode": "none", "MaskedPaths": ["/proc/kcore"], **host},
        "Mounts": list(mounts),
        "NetworkSettings": {"Networks": {"none": {}}},
    }


@pytest.mark.parametrize(
    ("declared", "host", "verdict"),
    [
        ({}, {}, "converged"),
        ({}, {"MaskedPaths": []}, "drift"),
        ({"security_opt": ["systempaths=unconfined"]}, {"MaskedPaths": []}, "converged"),
        ({"pid": "host"}, {"PidMode": "host", "SecurityOpt": ["label=disable"]}, "converged"),
        (
            {"privileged": True, "security_opt": ["no-new-privileges"]},
            {"Privileged": True, "MaskedPaths": None, "SecurityOpt": ["no-new-privileges", "label=disable"]},
            "converged",
        ),
        ({}, {"SecurityOpt": ["label=disable"]}, "drift"),
        ({"security_opt": ["seccomp=p.json"]}, {"SecurityOpt": ["seccomp={}"]}, "unknown"),
        ({"security_opt": ["seccomp=p.json"]}, {"SecurityOpt": ["seccomp=unconfined"]}, "drift"),
        ({}, {"SecurityOpt": ["seccomp={}"]}, "drift"),
        ({"pid": "service:db"}, {"PidMode": "container:" + "db" * 32}, "converged"),
        ({"ipc": "service:db"}, {"IpcMode": "container:" + "ee" * 32}, "drift"),
        ({"entrypoint": []}, {}, "converged"),
        ({"command": []}, {}, "converged"),
        ({"security_opt": ["seccomp:own.json"]}, {"SecurityOpt": ['seccomp={"a":1,"b":2}']}, "converged"),
        ({"security_opt": ["seccomp=own.json"]}, {"SecurityOpt": ['seccomp={"a":1}']}, "drift"),
        ({"security_opt": ["seccomp=own.json"]}, {}, "drift"),
        ({"ipc": "service:db"}, {"IpcMode": "container:" + "db" * 32, "SecurityOpt": ["label=level:s0"]}, "converged"),
        ({}, {"SecurityOpt": ["label=level:s0"]}, "drift"),
        ({"restart": "no", "deploy": {"restart_policy": {"condition": "any"}}}, ALWAYS, "converged"),
        ({"deploy": {"restart_policy": {"condition": "none"}}}, ALWAYS, "drift"),
        ({"dns": ["2001:DB8::0001"]}, {"Dns": ["2001:db8::1"]}, "converged"),
        ({"mem_limit": 100}, {"Memory": 100, "MemorySwap": -1}, "unknown"),
        ({"mem_limit": 100, "memswap_limit": 100}, {"Memory": 100, "MemorySwap": -1}, "drift"),
        ({}, {"CapDrop": ["NET_RAW"]}, "drift"),
        ({"cap_drop": ["KILL"]}, {"Runtime": "oci", "CapDrop": ["CAP_KILL", "CAP_MKNOD", "CAP_NET_RAW"]}, "converged"),
        ({"cap_add": ["MKNOD"]}, {"Runtime": "oci", "CapDrop": ["CAP_MKNOD"]}, "drift"),
        ({}, {"ShmSize": 2**26, "CgroupnsMode": "private", "LogConfig": LOG, "OomKillDisable": False}, "converged"),
        ({}, {"DeviceRequests": [GPU]}, "drift"),
        ({"gpus": [{"count": -1}]}, {"DeviceRequests": [GPU]}, "converged"),
        ({"gpus": [{"count": 1}]}, {"DeviceRequests": [GPU]}, "drift"),
        ({"deploy": RESERVED}, {"DeviceRequests": [GPU]}, "converged"),
        ({"deploy": RESERVED}, {}, "drift"),
        ({}, {"DeviceCgroupRules": ["a *:* rwm"]}, "drift"),
        ({}, {"CgroupnsMode": "host"}, "unknown"),
        ({"cgroup": "private"}, {"CgroupnsMode": "host"}, "drift"),
        ({}, {"Ulimits": [{"Name": "memlock", "Soft": -1, "Hard": -1}]}, "drift"),
        ({}, {"Ulimits": [NOFILE]}, "unknown"),
        ({"ulimits": {"nofile": {"soft": 1, "hard": 2}}}, {"Ulimits": [NOFILE]}, "converged"),
        ({"ulimits": {"nofile": 2}}, {"Ulimits": [NOFILE]}, "drift"),
        ({}, {"LogConfig": {"Type": "none"}}, "unknown"),
        ({"logging": {"driver": "json-file", "options": {"max-size": "1m"}}}, {"LogConfig": LOG}, "converged"),
        ({"logging": {"options": {"max-size": "2m"}}}, {"LogConfig": LOG}, "drift"),
        ({"logging": {"driver": "none"}}, {"LogConfig": LOG}, "drift"),
        ({"sysctls": {"a.b": "1"}}, {"Sysctls": {"a.b": "1"}}, "converged"),
        ({"sysctls": {"a.b": "1"}}, {}, "drift"),
        ({"devices": [{"source": "/dev/a", "target": "/dev/a", "permissions": "rwm"}]}, DEVICE, "converged"),
        ({"devices": ["/dev/a:/dev/a:r"]}, DEVICE, "drift"),
        ({}, DEVICE, "drift"),
        ({}, {"ShmSize": 2**30}, "drift"),
        ({"shm_size": "67108864", "init": False}, {"ShmSize": 2**26, "Init": False}, "converged"),
        ({"stop_signal": "TERM", "stop_grace_period": "10s"}, {}, "converged"),
        ({"stop_signal": "SIGINT"}, {}, "drift"),
        ({"stop_grace_period": "0s"}, {}, "drift"),
        ({}, {"AutoRemove": True}, "drift"),
        ({}, {"OomKillDisable": True}, "drift"),
    ],
)
def test_it_reads_what_docker_makes_of_a_setting(tmp_path, declared, host, verdict):
    (tmp_path / "own.json").write_text('{"b": 2, "a": 1}')
    assert verify(tmp_path, declared, container("ab", host), container("db", {}))["verdict"] == verdict


def verify(folder, declared, *containers, db=(), flags=("--complete",)):
    project = {"name": "shop", "services": {"ab": PLAIN | declared, "db": PLAIN | dict(db)}}
    (folder / "config.json").write_text(json.dumps(project))
    (folder / "inspect.json").write_text(json.dumps([*containers, IMAGE]))
    sides = ("--desired", folder / "config.json", "--observed", folder / "inspect.json")
    return run("verify", "--domain", "compose", *sides, *flags, "--format", "json").json


def test_an_entry_point_of_one_empty_word_is_none(tmp_path):
    report = verify(tmp_path, {"entrypoint": [""], "command": ["serve"]}, container("ab", {}), container("db", {}))
    assert report["verdict"] == "converged"


@pytest.mark.parametrize(("more", "verdict"), [([], "converged"), (["/etc"], "drift")])
def test_only_the_mounts_of_the_named_service_are_inherited(tmp_path, more, verdict):
    mounts = [{"Type": "bind", "Source": path, "Destination": path, "RW": True} for path in ("/data", *more)]
    both = container("ab", {"VolumesFrom": ["db" * 32]}, mounts=mounts), container("db", {}, mounts=mounts[:1])
    db = {"volumes": [{"type": "bind", "source": "/data/", "target": "/data/."}]}
    assert verify(tmp_path, {"volumes_from": ["db:ro"]}, *both, db=db)["verdict"] == verdict


@pytest.mark.parametrize(
    ("configured", "names", "verdict"),
    [
        (PROXY, ["HTTP_PROXY", "http_proxy"], "converged"),
        ("http://other.example", ["HTTP_PROXY", "http_proxy"], "drift"),
        (PROXY, ["HTTPS_PROXY", "https_proxy"], "drift"),
        (None, ["HTTP_PROXY", "http_proxy"], "unknown"),
        (None, ["HTTP_PROXY"], "drift"),
    ],
)
def test_the_clients_proxy_variables(tmp_path, docker_config, configured, names, verdict):
    if configured:
        (docker_config / "config.json").write_text(json.dumps({"proxies": {"default": {"httpProxy": configured}}}))
    web = container("ab", {}, {"Env": [f"{name}={PROXY}" for name in names]})
    assert verify(tmp_path, {}, web, container("db", {}))["verdict"] == verdict


def test_what_copies_share_is_found_once_and_cites_each(tmp_path):
    copies = [container("ab", {}) | {"Id": str(number) * 64, "Name": f"/shop-ab-{number}"} for number in (1, 2)]
    [finding] = verify(tmp_path, {"scale": 3}, *copies, container("db", {}), flags=())["resources"][0]["findings"]
    assert (finding["path"], finding["desired"], finding["observed"]) == ("$.replicas", 3, "(not known)")
    assert [each["container"] for each in finding["evidence"] if "container" in each] == ["shop-ab-1", "shop-ab-2"]


@pytest.mark.parametrize(
    ("other", "verdict"), [({}, "converged"), ({"Hostname": "other"}, "drift"), ({"Domainname": "other"}, "drift")]
)
def test_a_shared_network_brings_only_its_owners_names(tmp_path, other, verdict):
    names = {"Hostname": "db", "Domainname": "shop.example"}
    both = container("ab", {"NetworkMode": "container:" + "db" * 32}, names | other), container("db", {}, names)
    db = {key.lower(): name for key, name in names.items()}
    assert verify(tmp_path, {"network_mode": "service:db"}, *both, db=db)["verdict"] == verdict


@pytest.mark.parametrize(
    ("declared", "host"),
    [
        ({"network_mode": "container:shop-db-1"}, {"NetworkMode": "container:" + "db" * 32}),
        ({"pid": "service:db"}, {"PidMode": "container:" + "db" * 32}),
        ({"volumes_from": ["db"]}, {"VolumesFrom": ["db" * 32]}),
        ({"security_opt": ["label=disable"], "cap_add": ["NET_ADMIN"]}, LABELLED),
        ({"security_opt": ["label=disable"], "cap_add": ["NET_ADMIN"]}, LABELLED | {"Runtime": "oci"}),
    ],
)
def test_a_variable_may_repeat_another_setting(tmp_path, declared, host):
    """Its value is then sealed in that setting too."""
    texts = ["app:latest", "container:shop-db-1", "service:db", "label=disable", "NET_ADMIN", "running"]
    values = {f"V{number}": text for number, text in enumerate(texts)}
    web = container("ab", host, {"Env": [f"{key}={text}" for key, text in values.items()]})
    assert verify(tmp_path, declared | {"environment": values}, web, container("db", {}))["verdict"] in (
        "converged",
        "unknown",
    )


def test_podman_gives_a_running_container_its_id_as_a_variable(tmp_path):
    id = hashlib.sha256(b"ab").hexdigest()
    web = container("ab", {"Runtime": "oci"}, {"Hostname": id[:12], "Env": [f"HOSTNAME={id[:12]}"]}) | {"Id": id}
    assert verify(tmp_path, {}, web, container("db", {}))["verdict"] == "converged"


@pytest.mark.parametrize(
    ("driver", "version", "left"),
    [("fluentd", "1", {}), ("json-file", "2", {"logging": {"driver": "fluentd"}, "cgroup": "host"})],
)
def test_only_the_engines_own_defaults_are_left_out(driver, version, left):
    value = entry_of(container("ab", {"LogConfig": {"Type": "fluentd"}, "CgroupnsMode": "host"})).value
    value["status"]["engine_defaults"] = tuning.engine_defaults({"LoggingDriver": driver, "CgroupVersion": version})
    assert {key: inner for key, inner in tuning.as_meant(value, {}).items() if key in ("logging", "cgroup")} == left


def test_a_log_drivers_token_is_compared_and_not_shown(tmp_path):
    declared = {"logging": {"driver": "splunk", "options": {"splunk-token": "hunter2-written"}}}
    web = container("ab", {"LogConfig": {"Type": "splunk", "Config": {"splunk-token": "hunter2-running"}}})
    report = verify(tmp_path, declared, web, container("db", {}))
    assert (report["verdict"], "hunter2" in json.dumps(report)) == ("drift", False)


def test_a_shared_finding_is_suggested_once(tmp_path):
    copies = [container("ab", ALWAYS) | {"Id": str(number) * 64, "Name": f"/shop-ab-{number}"} for number in (1, 2)]
    verify(tmp_path, {"scale": 2}, *copies, container("db", {}))
    sides = ("--desired", tmp_path / "config.json", "--observed", tmp_path / "inspect.json", "--complete")
    result = run("policy", "suggest", "--domain", "compose", *sides, "--output", tmp_path / "rule.yaml")
    assert "none is picked" not in result.out + result.err
