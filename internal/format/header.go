package format

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/epsnet/epsnet/internal/format/source"
)

// headerPath returns the place of the header of a C file.
func headerPath(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ".h" }

// headerObstacle says why no header may be written beside a C file, or is empty.
func headerObstacle(path string) string {
	header := headerPath(path)
	if source.HidesStandardHeader(stemOf(path)) {
		return fmt.Sprintf("no header was written, since %s could hide the standard header of that name; rename the C file to get one", header)
	}
	if _, err := os.Stat(header); errors.Is(err, fs.ErrNotExist) || startsWith(header, source.HeaderMark) {
		return ""
	}
	return fmt.Sprintf("%s is not a header of epsnet's, so it was left as it is; "+
		"check that it agrees with the declarations in the C file, or remove it and write again", header)
}

// startsWith reports whether the path is a regular file that starts with the text.
func startsWith(path, text string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // opening a pipe would wait for a writer
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(text))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == text
}

// headerFile returns the header of a C file. The C compiles without it, so its lack is a warning.
func (j job) headerFile() (files []File, warnings []string, err error) {
	if obstacle := headerObstacle(j.path); obstacle != "" {
		return nil, []string{obstacle}, nil
	}
	data, err := source.Header(j.model.Named(), j.stem())
	return []File{{headerPath(j.path), data}}, nil, err
}
