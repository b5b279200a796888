"""What programs can be written against, as JSON. `released/` holds the same, as each release described it."""

import inspect

import typer.main

import depthid
from depthid.cli import COMMANDS, build_app
from depthid.config import Settings


def describe(app, registry):
    return {
        "openapi": app.openapi(),
        "commands": {name: _command(typer.main.get_command(build_app(name)).commands[name]) for name in COMMANDS},
        "settings": _keys(Settings.model_json_schema(), Settings.model_json_schema()["$defs"]),
        "metrics": {family.name: family.type for family in registry.collect() if "_process_" not in family.name},
        "python": {name: _callable(getattr(depthid, name)) for name in depthid.__all__},
    }


def _command(command):
    options = [each for each in command.params if each.param_type_name == "option"]
    return {
        "arguments": {str(n): each.nargs for n, each in enumerate(p for p in command.params if p not in options)},
        "flags": {flag: {"takes_value": not each.is_flag} for each in options for flag in each.opts},
        "required": [each.opts[0] for each in options if each.required],
        "commands": {name: _command(each) for name, each in getattr(command, "commands", {}).items()},
    }


def _keys(schema, definitions):
    if isinstance(schema.get("additionalProperties"), dict):
        return {"*": _keys(schema["additionalProperties"], definitions)}
    if "$ref" in schema:
        return _keys(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _keys(each, definitions) for key, each in schema.get("properties", {}).items()}


def _callable(thing):
    if inspect.isclass(thing):
        methods = {name: each for name, each in vars(thing).items() if inspect.isfunction(each)}
        return {name: _callable(each) for name, each in methods.items() if name == "__init__" or name[0] != "_"}
    if not inspect.isfunction(thing):
        return {}
    parameters = list(inspect.signature(thing).parameters.values())
    return {
        "parameters": {
            each.name: "keyword" if each.kind is each.KEYWORD_ONLY else n for n, each in enumerate(parameters)
        },
        "required": [each.name for each in parameters if each.default is each.empty],
    }
