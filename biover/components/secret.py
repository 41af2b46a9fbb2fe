"""Parameters that must be neither saved nor fingerprinted."""

import os

from pydantic import BaseModel, ConfigDict, Field, model_validator

from biover.errors import ConfigError


class Secret(BaseModel):
    """A key or password. A config names the environment variable that holds it, as `{env: NAME}`."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    env: str = Field(description="The environment variable that holds the secret.")

    def get_secret_value(self) -> str:
        """Read it now. A saved system opens without it, and needs it only for use."""
        if not (value := os.environ.get(self.env)):
            raise ConfigError(f"a plugin needs its secret in the environment variable {self.env}; set it")
        return value

    def redact(self, text: str) -> str:
        value = os.environ.get(self.env)
        return text.replace(value, f"${self.env}") if value else text

    @model_validator(mode="before")
    @classmethod
    def _refuse_text(cls, value: object) -> object:
        # pydantic's own message would repeat the secret.
        if not isinstance(value, dict | Secret):
            raise ValueError("a secret can't be written here; put it in a variable, and write {env: NAME}")
        return value
