package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/viper"

	"miao/internal/paths"
	"miao/internal/plain"
)

const (
	maxFile = 1 << 20
	// maxBadLines is how many lines are skipped before the file is given up on.
	maxBadLines = 10
)

// Load returns the user's settings, and a warning for each thing that it ignored.
func Load() (config Config, warnings []string) {
	path, err := paths.Config()
	if err != nil {
		return Default(), []string{"the config was not read: " + err.Error()}
	}
	warn := func(path string, problem error) {
		warnings = append(warnings, plain.Line(paths.Abbreviate(path, os.Getenv("HOME"))+": "+problem.Error()))
	}
	data, err := read(path, maxFile)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		warn(path, fmt.Errorf("the config was not read: %w", err))
	}
	config, problems := Parse(data)
	for _, problem := range problems {
		warn(path, errors.New(problem))
	}
	config.Debug = config.Debug || os.Getenv("CAPTAIN_MIAO_DEBUG") == "1"
	config.Agents = loadAgents(agentFiles(path), warn)
	return config, warnings
}

// Stamp differs whenever a file that Load reads has changed.
func Stamp() (stamp string) {
	path, _ := paths.Config()
	for _, file := range append(agentFiles(path), path) {
		if info, err := os.Stat(file); err == nil {
			stamp += fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

func read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is over the limit of %d KB", limit>>10)
	}
	return data, err
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Parse is Load for the contents of a file.
func Parse(data []byte) (Config, []string) {
	config := Default()
	file, warnings := parseTOML(withoutBOM(data))
	settings := config.settings()
	for _, key := range slices.Sorted(slices.Values(file.AllKeys())) {
		if err := config.set(settings, key, file.Get(key)); err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: %v", key, err))
		}
	}
	return config, warnings
}

// parseTOML leaves out the lines that it cannot parse.
func parseTOML(data []byte) (file *viper.Viper, warnings []string) {
	lines := bytes.Split(data, []byte("\n"))
	for {
		file = viper.New()
		file.SetConfigType("toml")
		err := file.ReadConfig(bytes.NewReader(bytes.Join(lines, []byte("\n"))))
		if err == nil {
			return file, warnings
		}
		syntax, located := errors.AsType[*toml.DecodeError](err)
		if !located || len(warnings) == maxBadLines {
			return viper.New(), append(warnings, fmt.Sprintf("%v; the whole file is ignored", errors.Unwrap(err)))
		}
		line, _ := syntax.Position()
		warnings = append(warnings, fmt.Sprintf("line %d: %s; the line is ignored", line, strings.TrimPrefix(syntax.Error(), "toml: ")))
		lines[min(line, len(lines))-1] = nil
	}
}
