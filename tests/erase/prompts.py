"""Saying things as Claude Code does: in the transcript, and in its list of prompts."""

from tests.support.sessions import lines


def ask(session, prompt, **pasted):
    typed = {"display": prompt, "pastedContents": pasted, "timestamp": int(session.clock * 1000)}
    session.say(prompt)
    with (session.config / "history.jsonl").open("ab") as history:
        history.write(lines(typed | {"project": session.project, "sessionId": session.id}))
    return session
