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

	"miao/internal/keys"
	"miao/internal/paths"
	"miao/internal/plain"
	"miao/internal/wire"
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

func (c *Config) set(settings map[string]any, key string, value any) error {
	parts := strings.Split(key, ".")
	switch {
	case settings[key] != nil:
		return assign(settings[key], value)
	case len(parts) == 3 && parts[0] == "agents" && parts[2] == "args":
		return assignList(c.AgentArgs, parts[1], value)
	case len(parts) == 2 && parts[0] == "keybinds":
		if one, ok := value.(string); ok {
			value = []any{one}
		}
		return assignList(c.Keybinds, parts[1], value)
	case slices.ContainsFunc(inert, func(name string) bool { return strings.HasPrefix(key+".", name+".") }):
		return nil
	}
	return errors.New("there is no such key")
}

// assign is strict, where viper's own getters would read "abc" as 0.
func assign(target, value any) error {
	if number, ok := target.(bounded); ok {
		n, isNumber := value.(int64)
		if !isNumber || n < 0 || n > int64(number.most) {
			return fmt.Errorf("it must be a whole number from 0 to %d, not %#v", number.most, value)
		}
		*number.value = int(n)
		return nil
	}
	switch target := target.(type) {
	case *[]wire.Status:
		return assignStatuses(target, value)
	case *[]CurtainRule:
		return assignCurtainRules(target, value)
	case *[]string:
		list, err := textList(value)
		if err == nil {
			*target = list
		}
		return err
	}
	if flag, ok := target.(*bool); ok {
		on, isBool := value.(bool)
		if !isBool {
			return fmt.Errorf("it must be true or false, not %#v", value)
		}
		*flag = on
		return nil
	}
	text, isText := value.(string)
	if !isText {
		return fmt.Errorf("it must be text in quotes, not %v", value)
	}
	switch target := target.(type) {
	case *keys.Key:
		key, err := keys.Parse(text)
		if err != nil {
			return err
		}
		*target = key
	case oneOf:
		if text = strings.ToLower(text); !slices.Contains(target.words, text) {
			return fmt.Errorf("it must be one of %q, not %q", target.words, text)
		}
		*target.value = text
	case *Color:
		if _, err := Color(text).Code(); err != nil {
			return err
		}
		*target = Color(text)
	case *string:
		*target = plain.Line(text)
	}
	return nil
}

func assignList(target map[string][]string, name string, value any) error {
	list, err := textList(value)
	if err == nil {
		target[name] = list
	}
	return err
}

func textList(value any) ([]string, error) {
	items, ok := value.([]any)
	list := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		list[i], ok = items[i].(string)
	}
	if !ok {
		return nil, fmt.Errorf(`it must be a list of text, such as ["a", "b"], not %v`, value)
	}
	return list, nil
}

// Tables returns the settings as the nested tables of a config file.
func (c Config) Tables() map[string]any {
	file := viper.New()
	for key, target := range c.settings() {
		switch target := target.(type) {
		case bounded:
			file.Set(key, *target.value)
		case oneOf:
			file.Set(key, *target.value)
		case *keys.Key:
			file.Set(key, target.String())
		default:
			file.Set(key, target)
		}
	}
	for agent, args := range c.AgentArgs {
		file.Set("agents."+agent+".args", args)
	}
	for id, bound := range c.Keybinds {
		file.Set("keybinds."+id, bound)
	}
	return file.AllSettings()
}
