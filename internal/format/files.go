package format

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize is the largest file that Load reads.
const maxFileSize = 1 << 30

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fileError("read", path, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("cannot read %s: it is not a regular file", path)
	case info.Size() == 0:
		return nil, fmt.Errorf("%s: the file is empty; copy or make it again", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s: the file has %d MiB, and the limit is %d MiB", path, info.Size()>>20, maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	return data, fileError("read", path, err)
}

func toUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// fileError names the user's path in place of the system call and its own.
func fileError(verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}

// replacement is a new file beside its target, which takes the target's place once it is whole.
type replacement struct {
	*os.File
	target string
}

func replace(path string) (replacement, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return replacement{}, err
	case err == nil && !old.Mode().IsRegular():
		return replacement{}, errors.New("it is a folder or a device; name a file")
	}
	folder, _ := filepath.Split(path) // Dir would resolve .. otherwise than the system does
	file, err := os.OpenFile(folder+".epsnet-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return replacement{}, fmt.Errorf("the folder %s does not exist; create it first", strings.TrimRight(folder, `/\`))
	}
	if err == nil && old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return replacement{file, path}, err
}

// CheckWritable reports what would stop WriteFile from writing to the path. It changes nothing.
func CheckWritable(path string) error {
	r, err := replace(path)
	if err == nil {
		err = errors.Join(r.Close(), os.Remove(r.Name()))
	}
	return fileError("write", path, err)
}

// WriteFile replaces a file atomically: on any failure, an existing file stays as it was.
func WriteFile(path string, data []byte) error {
	r, err := replace(path)
	if err != nil {
		return fileError("write", path, err)
	}
	_, err = r.Write(data)
	if err = errors.Join(err, r.Sync(), r.Close()); err == nil {
		err = os.Rename(r.Name(), r.target)
	}
	if err != nil {
		os.Remove(r.Name())
	}
	return fileError("write", path, err)
}

// ReadText reads at most limit bytes of text, such as a formula, and returns it in UTF-8.
func ReadText(r io.Reader, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("the text is longer than %d bytes, which is the limit", limit)
	}
	return string(text), err
}
