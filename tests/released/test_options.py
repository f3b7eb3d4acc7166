"""Every released command takes the arguments and options that it took then."""

import math
import shlex

import click
import pytest

from tests.released.interface import RELEASED
from tests.support.commands import commands

OPTIONS = [
    (line, flag)
    for line, released in RELEASED["commands"].items()
    for flag in released
    if flag != "arguments"
]


def context_of(line):
    """What click knows of a command such as `reprieve mirror add`, which it finds by name."""
    program, *names = line.split()
    context = commands.make_context(program, [], resilient_parsing=True)
    for name in names:
        command = context.command.get_command(context, name)
        assert command, f"there is no “{line}”"
        context = click.Context(command, parent=context)
    return context


def parameters_of(context, kind):
    return [found for found in context.command.get_params(context) if isinstance(found, kind)]


@pytest.mark.parametrize("line", RELEASED["commands"])
def test_a_command_takes_as_few_and_as_many_arguments_as_it_did(line):
    released = RELEASED["commands"][line].get("arguments", "").split()
    least = sum(not word.startswith("[") for word in released)
    most = math.inf if any(word.endswith("...") for word in released) else len(released)
    context = context_of(line)
    arguments = parameters_of(context, click.Argument)

    assert sum(argument.required for argument in arguments) <= least
    assert sum(math.inf if found.nargs < 0 else found.nargs for found in arguments) >= most
    assert not [option for option in parameters_of(context, click.Option) if option.required]
    for word, argument in zip(released, arguments, strict=False):
        if word.islower():
            for choice in word.split("|"):
                argument.type.convert(choice, argument, context)


@pytest.mark.parametrize(("line", "flag"), OPTIONS)
def test_an_option_takes_the_values_that_it_did(line, flag):
    released, context = RELEASED["commands"][line][flag], context_of(line)
    options = {name: found for found in parameters_of(context, click.Option) for name in found.opts}
    assert flag in options
    option = options[flag]

    assert released.get("short", flag) in option.opts
    assert (0 if option.is_flag else option.nargs) == released.get("values", 0)
    if released.get("repeats"):
        assert option.multiple
    if "default" in released:
        assert option.get_default(context) == released["default"]
    if option.is_flag:
        assert option.get_default(context) is not True
    for value in released.get("accepts", []):
        option.type.convert(str(value), option, context)


@pytest.mark.parametrize(("line", "status"), RELEASED["exit_codes"].items())
def test_a_command_exits_as_it_did(line, status, reprieve, new_session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for id in ("aa111111-0000-4000-8000-000000000000", "aa222222-0000-4000-8000-000000000000"):
        new_session(id=id).say("Hello")
    (tmp_path / "taken.md").touch()
    reprieve("archive")
    reprieve(*shlex.split(line), status=status)


@pytest.mark.parametrize(("line", "status"), RELEASED["exit_codes_with_no_archive"].items())
def test_a_command_exits_as_it_did_when_the_archive_has_gone(
    line, status, reprieve, new_session, tmp_path
):
    new_session().say("Hello")
    reprieve.configure(f"archive = '{tmp_path / 'drive'}'")
    reprieve("archive")
    (tmp_path / "drive").rename(tmp_path / "drawer")
    reprieve(*line.split(), status=status)
