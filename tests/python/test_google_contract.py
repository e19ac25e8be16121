"""Docket's requests and the stand-in's answers, against Google's own discovery documents.

The client and the stand-in were written together, so they could share a mistake. The documents
come from the `google-api-python-client` package.
"""

import json
import re
from importlib.metadata import distribution

import pytest

DOCUMENTS = "googleapiclient/discovery_cache/documents"
APIS = [
    json.loads(distribution("google-api-python-client").locate_file(path).read_text())
    for path in (f"{DOCUMENTS}/drive.v3.json", f"{DOCUMENTS}/sheets.v4.json")
]
SHEETS = APIS[1]

TYPES = {
    "array": list,
    "boolean": bool,
    "integer": int,
    "number": (int, float),
    "object": dict,
    "string": str,
}

# What the `fields` of each kind of request selects from.
MASKED = {
    "UpdateCellsRequest": "CellData",
    "UpdateDimensionPropertiesRequest": "DimensionProperties",
    "UpdateSheetPropertiesRequest": "SheetProperties",
}


def methods(resource):
    yield from resource.get("methods", {}).values()
    for inner in resource.get("resources", {}).values():
        yield from methods(inner)


def method_of(verb, path):
    """The method with this verb and path. A literal path wins over a template."""
    found = []
    for api in APIS:
        for method in methods(api):
            templates = [f"/{api['servicePath']}{method['path']}"]
            if upload := method.get("mediaUpload"):
                templates.append(upload["protocols"]["simple"]["path"])
            patterns = [re.sub(r"\{\w+\}", "[^/:]+", template) for template in templates]
            if method["httpMethod"] == verb and any(re.fullmatch(it, path) for it in patterns):
                found.append((method["path"].count("{"), api, method))
    assert found, f"no method answers {verb} {path}"
    return min(found, key=lambda it: it[0])[1:]


def resolve(api, schema):
    return api["schemas"][schema["$ref"]] if "$ref" in schema else schema


def check_value(api, schema, value, where):
    schema = resolve(api, schema)
    if schema["type"] == "any":
        return
    assert isinstance(value, TYPES[schema["type"]]), f"{where} is no {schema['type']}"
    assert value in schema.get("enum", [value]), f"{where} cannot be {value}"
    if schema.get("format") == "int32":
        assert 0 <= value < 2**31, f"{where} is out of range"
    if schema["type"] == "array":
        for item in value:
            check_value(api, schema["items"], item, f"{where}[]")
    if schema["type"] == "object":
        for name, inner in value.items():
            field = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
            assert field and not field.get("deprecated"), f"{where} has no field {name}"
            check_value(api, field, inner, f"{where}.{name}")
        if schema.get("id") in MASKED:
            check_mask(api, {"$ref": MASKED[schema["id"]]}, value["fields"])


def check_mask(api, schema, mask):
    """A mask such as `a.b,c(d,e)`."""
    scopes = [schema]
    current = schema
    for token in re.findall(r"\w+|[(),]", mask):
        if token == "(":
            scopes.append(current)
        elif token == ")":
            scopes.pop()
        elif token == ",":
            current = scopes[-1]
        else:
            fields = resolve(api, current.get("items", current)).get("properties", {})
            assert token in fields, f"{mask} names the unknown field {token}"
            current = fields[token]


def check_exchange(exchange):
    """Returns the id of the method."""
    query, body = dict(exchange["query"]), exchange["body"]
    is_chunk = query.pop("upload_id", None) is not None
    api, method = method_of("POST" if is_chunk else exchange["method"], exchange["path"])
    for name, value in query.items():
        parameter = {**api["parameters"], **method["parameters"]}.get(name)
        assert parameter and not parameter.get("deprecated"), f"no parameter {name}"
        typed = value if parameter["type"] == "string" else json.loads(value)
        check_value(api, parameter, typed, name)
    if "fields" in query:
        check_mask(api, method["response"], query["fields"])
    if not is_chunk:
        assert (body is None) == ("request" not in method), f"{method['id']}: body or none?"
    if body is not None:
        check_value(api, method["request"], body, method["id"])
    if exchange["status"] == 200 and exchange["response"] is not None:
        check_value(api, method["response"], exchange["response"], f"{method['id']} response")
    return method["id"]


def test_every_call_fits_the_discovery_documents(docket, standins, google):
    docket.env.update(google.env, DOCKET_AUDIT_TAB="yes")
    google.do("exchanges")
    google.do("narrow", tab="Sheet1", at=3)
    record = docket.file("gas.pdf", standins.bill())["record"]
    docket.file("large.pdf", standins.nth_bill(1) + b"\n" * 6_000_000, status=None)
    docket.run("correct", record, "--date", "2026-02-01")
    docket.run("void", record)
    docket.run("verify")
    docket.run("setup", "google")

    exchanges = google.do("exchanges")
    assert {check_exchange(exchange) for exchange in exchanges} == {
        "drive.files.create",
        "drive.files.generateIds",
        "drive.files.get",
        "drive.files.list",
        "drive.files.update",
        "sheets.spreadsheets.batchUpdate",
        "sheets.spreadsheets.get",
        "sheets.spreadsheets.values.batchGetByDataFilter",
    }
    uploads = {it["query"].get("uploadType") for it in exchanges if it["status"] == 200}
    assert uploads == {None, "multipart", "resumable"}
    batches = [it["body"]["requests"] for it in exchanges if it["path"].endswith(":batchUpdate")]
    assert {kind for batch in batches for request in batch for kind in request} == {
        "addNamedRange",
        "addSheet",
        "appendDimension",
        "deleteNamedRange",
        "insertDimension",
        "updateCells",
        "updateDimensionProperties",
        "updateSheetProperties",
    }


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ({"insertDimension": {"range": {"dimension": "ROW"}}}, "cannot be ROW"),
        ({"insertDimension": {"range": {"sheetId": "7"}}}, "is no integer"),
        ({"insertRows": {}}, "has no field insertRows"),
        ({"updateCells": {"fields": "note,userEnteredFormat.link"}}, "unknown field link"),
    ],
)
def test_the_check_notices_a_mistake(mistake, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_value(SHEETS, {"$ref": "Request"}, mistake, "request")
