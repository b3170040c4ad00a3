"""The look of every standalone page. A page is one file that loads nothing and runs no script."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from cmlearn.drawing import words


def render(package: str, template: str, **values: object) -> str:
    """Fill in a template from the package's templates/ folder. Every value is escaped."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__name__, ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        decimal=words.decimal, number=words.count, percent=words.percent, plural=words.plural
    )
    return environment
