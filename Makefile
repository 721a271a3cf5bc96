# A build's version orders it among others: only a higher one replaces a running hub.
VERSION ?= 0.1.$(shell git rev-list --count HEAD 2>/dev/null || echo 0)
LDFLAGS := -s -w -X miao/internal/version.Current=$(VERSION)

.PHONY: build run test bench cross

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/miao ./cmd/miao-server

run: build
	@bin/miao

test:
	@internal/rig/setup.sh
	go test -race -parallel 4 -timeout 12m ./...

BENCH ?= .
bench:
	@internal/rig/setup.sh
	go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 30m ./internal/bench
	go test -run '^$$' -bench '$(BENCH)' ./internal/vt

cross:
	for os in linux darwin; do for arch in amd64 arm64; do \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath ./cmd/... || exit; \
	done; done
