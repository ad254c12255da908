"""Which tools replace one another, so that "no, not yarn" counts as a repeat of the rule "use pnpm"."""

from mce.text import words as w

# A project uses one of each line. Tools that commonly work side by side are not rivals.
_TABLE = """
npm pnpm yarn bun: package dependency install script
pip uv poetry pipenv pdm conda: package dependency install virtualenv environment
maven gradle sbt: build dependency
cmake meson bazel autotools: build
cocoapods carthage swiftpm: dependency package
jest vitest mocha jasmine ava karma: test unit spec
playwright cypress selenium puppeteer webdriverio: test e2e end-to-end browser
pytest unittest nose2: test unit
tox nox: test session
rspec minitest: test spec
junit testng spock kotest: test unit
phpunit pest: test unit
xunit nunit mstest: test unit
gtest googletest catch2: test unit
moq nsubstitute fakeiteasy: mock double test
mockito mockk easymock: mock double test
gomock mockery moq counterfeiter: mock test
ruff black yapf autopep8: format formatter python
ruff flake8 pylint: lint linter python
ruff isort: import sort
mypy pyright pyre: type check checker
eslint biome oxlint tslint: lint linter
prettier biome dprint: format formatter
ktlint ktfmt: format formatter kotlin
rubocop standardrb: lint linter ruby
phpstan psalm: static analysis
webpack vite parcel rspack: bundle bundler build
turborepo nx lerna: monorepo workspace
husky lefthook: git hook
prisma drizzle typeorm sequelize knex mikro-orm kysely: orm database query
sqlalchemy peewee tortoise: orm database query
gorm sqlc sqlx ent: orm database query
diesel sqlx sea-orm: orm database query
hibernate jooq mybatis: orm database query
flyway liquibase: schema migration
alembic yoyo: schema migration
goose golang-migrate dbmate: schema migration
redux zustand mobx jotai recoil: state store
vuex pinia: state store
riverpod bloc flutter_bloc getx mobx: state screen
hilt koin: dependency injection di
axios ky superagent: http client call request
requests httpx aiohttp: http client call
faraday httparty: http client call request
retrofit ktor: http client call request
moment dayjs date-fns luxon: date time
zod yup joi valibot: validate validation schema input
pydantic marshmallow: validate validation schema
slog log/slog zap zerolog logrus: log logger
winston pino bunyan: log logger
loguru structlog: log logger
logback log4j log4j2: log logger
serilog nlog log4net: log logger
gson moshi jackson kotlinx.serialization: json parse serialization
anyhow eyre: error handle
pandas polars: dataframe data
click typer argparse: cli argument parse
express fastify koa hono: server route api
flask fastapi: server route api
gin chi fiber: server route router api
axum actix actix-web: server route api
celery dramatiq huey rq: background job task queue
sidekiq resque delayed_job good_job: background job queue
tokio async-std smol: async runtime
tailwind styled-components bootstrap: style css
terraform pulumi opentofu cloudformation cdk: infrastructure provision
helm kustomize: manifest deploy kubernetes
circleci jenkins buildkite travis github-actions gitlab-ci: ci pipeline
sphinx mkdocs docusaurus: docs documentation site
docker podman: container image
"""
_LINES = [line.split(":") for line in _TABLE.strip().split("\n")]
_FAMILIES = {w.vocabulary(tools): w.terms_of(job.split()) for tools, job in _LINES}
TOOLS = frozenset().union(*_FAMILIES)
RIVALS = {tool: frozenset().union(*(each for each in _FAMILIES if tool in each)) - {tool} for tool in TOOLS}
JOBS = {tool: frozenset().union(*(job for each, job in _FAMILIES.items() if tool in each)) for tool in TOOLS}
