# A build's version orders it among others: only a higher one replaces a running hub.
VERSION ?= 0.1.$(shell git rev-list --count HEAD 2>/dev/null || echo 0)
LDFLAGS := -s -w -X miao/internal/version.Current=$(VERSION)

# The same flags everywhere, so that builds, tests and checks share one cache.
export GOFLAGS += -trimpath

PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

.PHONY: build run test test-agents bench chaos dist

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/miao ./cmd/miao-server

run: build
	@bin/miao

# -count, because Go's cache does not know that the tests build cmd.
test:
	@internal/rig/setup.sh
	go test -race -count 1 -parallel 4 -timeout 12m ./...

# NEWEST=1 takes each agent's newest release instead of the pinned one.
test-agents:
	@internal/rig/setup.sh
	@internal/rig/fetch.sh
	go test -tags agents -count 1 -parallel 2 -timeout 40m -run RealAgents ./internal/e2e

BENCH ?= .
bench:
	@internal/rig/setup.sh bench
	PATH=$${XDG_CACHE_HOME:-$$HOME/.cache}/miao-test/tmux-3.6/bin:$$PATH \
		go test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m ./internal/bench ./server/repo
	go test -p 1 -run '^$$' -bench '$(BENCH)' ./internal/vt ./dashboard/...

# With no SEED it takes a new one. WORLDS share the faults, and run side by side.
FAULTS ?= 1000
WORLDS ?= 4
chaos:
	@internal/rig/setup.sh
	go test -v -count 1 -parallel $(WORLDS) -timeout 0 ./internal/chaos -seed $(or $(SEED),$$(date +%s)) -faults $(FAULTS) -worlds $(WORLDS)

# Each miao in dist carries the servers for all four platforms.
dist:
	rm -rf dist deploy/servers
	for p in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${p%-*} GOARCH=$${p#*-} go build -trimpath -ldflags '$(LDFLAGS)' -o deploy/servers/miao-server-$$p ./cmd/miao-server || exit; \
	done
	for p in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${p%-*} GOARCH=$${p#*-} go build -trimpath -ldflags '$(LDFLAGS)' -tags servers -o dist/$$p/miao ./cmd/miao && \
		tar -czf dist/miao-$(VERSION)-$$p.tar.gz -C dist/$$p miao || exit; \
	done
