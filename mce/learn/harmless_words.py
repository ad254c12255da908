"""The lists by which `harmless.py` knows that a word of a command gives nothing away."""

from mce.text.shell import WRAPPERS, word_set

NAMING_PROGRAMS = word_set("""
    git make just task rake npm pnpm yarn bun deno uv pip pip3 poetry pipenv pdm hatch bundle gem composer
    cargo rustup go mvn mvnw gradle gradlew dotnet swift mix cmake ctest ninja bazel nx turbo tox nox
    pre-commit pytest unittest mypy pyright ruff black isort flake8 pylint tsc eslint prettier biome jest
    vitest playwright rspec rubocop phpunit gofmt golangci-lint apt apt-get brew systemctl
    cd pushd ls tree cat head tail wc stat du diff find mkdir touch rm rmdir cp mv ln chmod tar which set
    source""")
"""Their operands name files, targets, branches or packages."""

WITH_SUBCOMMANDS = word_set("""
    docker docker-compose podman kubectl helm terraform tofu pulumi gh glab aws az gcloud vercel netlify fly
    flyctl heroku wrangler firebase supabase prisma alembic rails manage.py artisan flutter dart dbt cdk sam
    next vite expo eas twine mkdocs hugo""")
"""Their first operand is a subcommand."""

NAMING_SUBCOMMANDS = word_set("build push pull tag up down restart start stop logs rollout test")
"""After one of these, the operands of those programs name images, services or tests."""

NAMING_OPTIONS = word_set("""
    all app base bin branch cached check config context cov cwd database db dbname dev dir directory env
    environment exclude extra features file filter fix force format frozen group head host ignore include
    jobs label lease level locked mode module name namespace only out output package path platform port
    prefix profile project python quiet rebase region release scheme select service stage tag tags target
    tb timeout upgrade upstream user username verbose version with workers workspace write""")
"""The last words of options and variables whose value is a name, or that take no value."""

COMMON = (
    WRAPPERS
    | NAMING_PROGRAMS
    | word_set("""
    add all api app apply apps audit auth backend backup bench bin branch build bump cache check checks ci
    clean client clone close commit compile compose config configure coverage create db debug delete deploy
    describe destroy dev development diff dist dlx doc docs down download dump e2e edit error export false
    fetch fix fmt format freeze frontend gen generate get head help html images import info init inspect
    install integration issue json latest lib lint list load local localhost log login logout logs main major
    makemigrations master merge migrate migration migrations minor new no off on origin outdated pack package
    packages patch plan pr preview prod production prune ps publish pull push qa rebuild refresh release
    remove repo reset restart restore rollback rollout run scripts search seed serve server setup show src
    stage staging start status stop sync tag test tests text top true typecheck uninstall unit up update
    upgrade upload validate verify version view watch web why worker workflow yaml yes""")
)
"""Everyday words of command lines."""

LONG_FLAGS = word_set("""
    -count -cover -coverprofile -bench -short -timeout -tags -ldflags -maxdepth -mindepth -iname -delete
    -print -scheme -project -workspace -destination -configuration -auto-approve -var-file -input -chdir
    -DskipTests""")
"""Options with one dash. Any other long one may be a letter with its value attached."""

FILE_ENDINGS = word_set("""
    c cc cfg cjs conf cpp cs css csv dart db env ex exs go gradle gz h hpp html ini ipynb jar java js json
    jsonl jsx kt lock log lua md mjs mk out pdf pem php png proto py rb rs rst scss sh sql sqlite svelte svg
    swift tar tf tfvars tgz toml ts tsx txt vue whl xml yaml yml zip""")
