"""Messages in the language of the person who asked."""

from django.utils.translation import gettext

from ml.messages import Message


def say(message: Message) -> str:
    return message.render(gettext)
