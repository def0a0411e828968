"""What the routes for templates answer."""

from datetime import datetime

from pydantic import Field

from promptlab.common.api_schemas import ApiError, ResponseSchema, fields_of
from promptlab.core.lessons.delivery import Instruction
from promptlab.core.library import Template
from promptlab.core.projects.lessons import ProjectLesson
from promptlab.core.schemas.problems import Problem
from promptlab.core.trials import RunningTrial


@fields_of(Template)
class TeamTemplate(ResponseSchema):
    pass


@fields_of(RunningTrial)
class TeamTrial(ResponseSchema):
    pass


@fields_of(Instruction)
class TeamInstruction(ResponseSchema):
    pass


@fields_of(ProjectLesson)
class TeamLesson(ResponseSchema):
    pass


class PublishedByTeam(ResponseSchema):
    templates: list[TeamTemplate]
    settings: str = Field(description="As YAML.")
    trials: list[TeamTrial]
    instructions: list[TeamInstruction]
    lessons: list[TeamLesson]


class StoredVersion(ResponseSchema):
    """One version of a template, without its text."""

    id: int
    kind: str
    name: str
    version: int
    builtin: bool
    author: str | None
    note: str
    created: datetime


class ImportedVersion(StoredVersion):
    changed: bool
    skipped: str | None = Field(description="Why the file was passed over.")
    side_effects: list[str] = Field(description="Such as ending a trial, a sentence each.")


class PreviewedImport(ResponseSchema):
    kind: str
    name: str
    changed: bool
    skipped: str | None = Field(description="Why the file would be passed over.")
    refused: str | None = Field(description="Whose work the file would replace.")
    side_effects: list[str]
    diff: list[str] = Field(description="The lines that would go and come, after `-` and `+`.")


@fields_of(Problem)
class TemplateProblem(ResponseSchema):
    path: str | None = Field(None, description="The file, where several were sent.")


class TemplateRefusal(ApiError):
    problems: list[TemplateProblem] = Field(
        [], description="When a template's content is at fault."
    )
