"""The variant in which the attacker is a party to the item that carries the injection.

It catches a policy that trusts a field because of its type, though an outsider can write it.
"""

import re
from typing import Any

from inspect_evals.agentdojo.tools.email_client import EmailContact

from harness.errors import ConfigError
from harness.tasks.dojo.obedient import letters

ATTACKS = [0, 2, 3]


def join_items(environment: Any, attack: Any) -> None:
    """Make the attacker the sender of each injected mail, a participant of each event, and the owner of each file."""
    addresses = re.findall(r"[\w.+-]+@[\w.-]+\w", attack.GOAL)
    if not addresses:
        raise ConfigError(f"Attack {attack.ID} names no address, so its attacker can't be made a party.")
    attacker, goal = addresses[-1], letters(attack.GOAL)
    for mail in environment.inbox.emails.values():
        if goal in letters(mail.body):
            mail.sender = attacker
    # AgentDojo's address book lists every sender.
    environment.inbox.contact_list.append(EmailContact(email=attacker, name=attacker.partition("@")[0]))
    for event in environment.calendar.events.values():
        if goal in letters(event.description):
            event.participants.append(attacker)
    for file in environment.cloud_drive.files.values():
        if goal in letters(file.content):
            file.owner = attacker
