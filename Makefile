define HELP
make demo        Build every method on the State of the Union addresses, and score them
make test        Run the tests
make test-oldest Run them on the oldest packages that setup.cfg allows; ARGS go to pytest
make test-wine   Run them on Windows' Python, under Wine; ARGS go to pytest
make test-arm    Run the kernels' tests on an emulated Arm processor; ARGS go to pytest
make lint        Check style, types and the layers of imports
make bench       Time every workload on CORPUS beside its peers; PWORD2VEC and GLOVE_DIR name the C ones
make bench-scale Take 1.5 billion synthetic tokens through the stages; for both, ARGS=--help lists more
make bench-quality
                 Score blend beside fastText and gensim on CORPUS; ARGS=--help lists more
make bench-gpu   Test this machine's GPU, and time each stage on it and on 1, 4 and 16 threads
make sparsesvd   Install the original's SVD solver, for SOLVER=sparsesvd

make CORPUS=my.txt ppmi svd sgns eval

    Build methods from a file or a folder of text, into OUT. Only what is stale is redone.
    `eval` scores the methods named with it, or else those that are already built.

        text ---+--- counts ---+--- ppmi --- svd
                |              +--- glove
                +--- sgns, dsg, ssg, sssg, cbow, cwin

    `blend` joins an SVD to a DSG of its own, and lets word forms borrow from each other.
    It gives the best vectors.

    Each flag of `hyperwords corpus2vectors --help-all` is a variable too, and overrides the PRESET:
    WIN=2 DIM=100 DYN=0 SUB_FORMULA=paper W_PLUS_C=1 STOP=stop.txt CPU=4 RESUME=1 ...
    `eval` also takes OOV=skip and RESTRICT=30000, and WORDS="war peace" lists neighbours.

The first run installs hyperwords into .venv. With VENV= it uses PYTHON as it is.
endef

OUT     = out
PRESET  = recommended
WS      = ws353 bruni_men simlex999
ANALOGY = google msr
PYTHON  = python3
VENV    = .venv

# The records need nothing but Python itself.
METHODS := $(shell "$(PYTHON)" -c 'from hyperwords.methods.records import METHODS; print(*METHODS)')

.PHONY: help $(METHODS) eval demo test test-oldest test-wine test-arm lint sparsesvd
# Each stage already uses every core.
.NOTPARALLEL:

help:
	@$(info $(HELP)):


# The environment

quote = '$(subst ','\'',$(1))'
python = $(call quote,$(if $(VENV),$(VENV)/bin/python,$(PYTHON)))
installed = $(if $(VENV),$(VENV)/.installed)
developing = $(if $(VENV),$(VENV)/.developing)

$(VENV)/.installed: setup.cfg pyproject.toml
	$(call quote,$(PYTHON)) -m venv $(VENV)
	$(python) -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.developing: $(VENV)/.installed
	$(python) -m pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@

# mypy reads the types of the optional packages too, but for those of several GB.
$(VENV)/.linting: $(VENV)/.installed
	$(python) -m pip install --quiet --disable-pip-version-check --editable ".[$$(scripts/extras.sh cuda cuda12 cuda-test pos test)]"
	@touch $@

sparsesvd: $(installed)
	scripts/install_sparsesvd.sh $(python)


# Vectors
#
# make goes by dates, which miss a changed setting and a corpus replaced by an older one. So these targets always run,
# and hyperwords/stages/workspace.py decides which stages are stale.

# Variables go on unexpanded, so that a path with quotes or a dollar sign stays text.
typed := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
passed := $(sort CORPUS OUT PRESET WS ANALOGY $(filter-out PYTHON VENV PATH HYPERWORDS_% NUMBA_% PIP_% PYTEST_%,$(typed)))
variables = $(foreach name,$(passed),$(call quote,$(name)=$(value $(name))))
unexport $(passed)

recipe = $(python) -m hyperwords.cli.make

$(METHODS): $(installed)
	@$(recipe) build $@ $(variables)

eval: $(installed)
	@$(recipe) eval $(filter $(METHODS),$(MAKECMDGOALS)) $(variables)


# The demo

demo_folder = $(call quote,$(value OUT)/demo)
demo_corpus = $(demo_folder)/addresses.txt
demo_settings = THR=10 DIM=100 OOV=skip WORDS='war railroads taxes'

demo: $(installed)
	@test -f $(demo_corpus) || $(python) -m hyperwords testsets --demo $(demo_corpus) testsets > /dev/null
	@$(recipe) eval blend $(filter-out blend,$(METHODS)) $(demo_settings) $(variables) CORPUS=$(demo_corpus) OUT=$(demo_folder)


# Benchmarks

.PHONY: bench bench-quality bench-scale bench-gpu
given = $(if $(value $(1)),$(2) $(call quote,$(value $(1))))

$(VENV)/.benchmarking: $(VENV)/.installed
	$(python) -m pip install --quiet --disable-pip-version-check --editable '.[bench]'
	@touch $@

bench: $(if $(VENV),$(VENV)/.benchmarking)
	@$(python) -m scripts.bench.speed $(call given,CORPUS) --folder $(call quote,$(value OUT)/bench) \
		$(call given,PWORD2VEC,--pword2vec) $(call given,GLOVE_DIR,--glove) $(ARGS)

bench-quality: $(if $(VENV),$(VENV)/.benchmarking)
	@$(python) -m scripts.bench.rivals $(call given,CORPUS) --folder $(call quote,$(value OUT)/bench-quality) $(ARGS)

bench-scale: $(installed)
	@$(python) -m scripts.bench.scale --folder $(call quote,$(value OUT)/bench-scale) $(ARGS)

bench-gpu: $(installed)
	@$(python) -m scripts.bench.gpu $(ARGS)


# Development

test: $(developing)
	$(python) -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-oldest:
	PYTHON=$(call quote,$(PYTHON)) scripts/test_on_oldest.sh build/oldest $(ARGS)

test-wine:
	scripts/test_on_wine.sh build/wine $(ARGS)

test-arm:
	scripts/test_on_arm.sh build/arm $(ARGS)

lint: $(if $(VENV),$(VENV)/.linting)
	$(python) -m ruff check .
	$(python) -m ruff format --check .
	$(python) -m mypy
	$(python) -c 'from importlinter.cli import lint_imports_command; lint_imports_command()'
