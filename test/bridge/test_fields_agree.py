"""The fields in C, in records.act and in the .proto agree, and protoc reads what C encodes."""

import json
import re

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto

import acton_support
import support
import telemetry_support as telemetry


def read_source(name):
    return (support.ROOT / "base/src/acton" / name).read_text()


def c_messages():
    messages = {}
    for line in dict.fromkeys(
        support.output([support.build("test/bridge/fields_main")]).split("\n")
    ):
        if line:
            message, name, number, kind, label = line.split()
            messages.setdefault(message, []).append((name, int(number), kind, label))
    return messages


def parse_record(source, name):
    body = re.search(rf"^type {name} = \((.*?)\)", source, re.MULTILINE | re.DOTALL)[1]
    return [tuple(field.strip().split(": ")) for field in body.split(",")]


def test_c_and_proto():
    def row(field):
        kind = (
            field.type_name.split(".")[-1] or FieldDescriptorProto.Type.Name(field.type)[5:].lower()
        )
        repeated = field.label == FieldDescriptorProto.LABEL_REPEATED
        label = "repeated" if repeated else "optional" if field.proto3_optional else "single"
        return field.name, field.number, kind, label

    proto = FileDescriptorProto.FromString(telemetry.ours("Snapshot").DESCRIPTOR.file.serialized_pb)
    declared = {message.name: list(map(row, message.field)) for message in proto.message_type}
    assert c_messages() == declared
    for rows in declared.values():  # protobuf-c searches them by halves.
        assert rows == sorted(rows, key=lambda row: row[1])


def test_c_and_acton():
    kinds = {"string": "str", "uint64": "u64", "double": "float", "sint32": "int"}
    labels = {"single": "{}", "optional": "?{}", "repeated": "list[{}]"}
    for message, rows in c_messages().items():
        fields = [
            (name, labels[label].format(kinds.get(kind, kind))) for name, _, kind, label in rows
        ]
        assert parse_record(read_source("records.act"), message) == fields


def test_worker_counters_are_in_the_monitors_order():
    printed = support.output([telemetry.subject_path(), "exit", "--rts-mon-on-exit"])
    keys = [key for key in json.loads(printed.splitlines()[-1])["wt"]["0"] if key != "qlen"]
    fields = parse_record(read_source("0.29.1/rts.act"), "WorkerCounters")
    assert [name for name, _ in fields] == keys[: keys.index("wait_count")]


@pytest.mark.parametrize("version", acton_support.VERSIONS)
def test_each_record_has_an_alias_in_the_module(version):
    names = re.findall(r"^type (\w+)", read_source("records.act"), re.MULTILINE)
    module = read_source(f"{version}/rts.act")
    assert re.findall(r"^type (\w+) = acton\.records\.\1$", module, re.MULTILINE) == names


@pytest.mark.parametrize("version", acton_support.VERSIONS)
def test_each_function_of_the_module_is_in_the_bridge(version):
    module = read_source(f"{version}/rts.act")
    bridge = read_source("bridge.h") + read_source(f"{version}/rts.ext.c")
    defined = set(re.findall(r"^\w+ actonQ_rtsQ_(\w+)\(", bridge, re.MULTILINE))
    assert defined - {"__ext_init__"} == set(re.findall(r"^def (\w+)", module, re.MULTILINE))


def test_protoc_decodes_gc_info_and_the_snapshot():
    with telemetry.Subject("churn", "freeze") as subject:
        info = subject.info
    encoded = bytes.fromhex(info.pop("gc_info"))
    text = telemetry.protoc("--decode=acton_rts.v1.GcInfo", *telemetry.OUR_PROTO, stdin=encoded)
    decoded = dict(line.split(": ") for line in text.decode().replace('"', "").splitlines())
    snapshot = telemetry.decode(telemetry.ours("Snapshot"), bytes.fromhex(info.pop("snapshot")))
    assert snapshot.gc.collections == int(info["collections"]) > 0
    del info["gc_cpu_ns"]  # A marker may still be going to sleep.
    assert {name: decoded.get(name, "0").replace("true", "1") for name in info} == info
