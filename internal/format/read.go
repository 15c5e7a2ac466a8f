package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/epsnet/epsnet/internal/model"
)

// Load reads a model from a file. Its inputs and outputs always have names. Any claim in it is unchecked.
func Load(path string) (*model.Model, error) {
	if _, err := kindOf(path, true); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fileError("read", path, err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("cannot read %s: it is not a regular file", path)
	}
	if err := checkFileSize(info.Size()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError("read", path, err)
	}
	defer file.Close()
	folder, _ := filepath.Split(path)
	return read(file, path, folder+".", info.Size())
}

// Read is Load for a stream, with the name that its file would have. It opens no file, so the weights must be in the stream.
func Read(r io.Reader, name string) (*model.Model, error) { return read(r, name, "", 0) }

// read takes the size that the stream is expected to have, to spare copying.
func read(r io.Reader, name, folder string, size int64) (*model.Model, error) {
	k, err := kindOf(name, true)
	if err != nil {
		return nil, err
	}
	if !k.binary {
		r = toUTF8(r)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, model.MaxFileSize+1)); err != nil {
		return nil, fileError("read", name, err)
	}
	m, err := k.checkAndDecode(buffer.Bytes(), folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m.Named(), nil
}

func (k kind) checkAndDecode(data []byte, folder string) (*model.Model, error) {
	if len(data) == 0 {
		return nil, errors.New("the file is empty; copy or make it again")
	}
	if err := cmp.Or(checkFileSize(int64(len(data))), checkNotStandIn(data)); err != nil {
		return nil, err
	}
	m, err := k.decode(data, folder)
	if err != nil {
		return nil, err
	}
	return m, model.ExtentOf(m.Network).Check()
}

// standIns are what a clone or a download leaves under a file's name in place of the file, by how they start.
var standIns = []struct {
	start   *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/`),
		"this is a Git LFS pointer, not the file itself; fetch that with git lfs pull"},
	{regexp.MustCompile(`^(/|(\.\./)*\.git/)annex/objects/`),
		"this is a git-annex pointer, not the file itself; fetch that with git annex get"},
	{regexp.MustCompile(`(?i)^\s{0,100}<(!doctype html|html)`), "this is a web page, not the file itself; download the raw file"},
	{regexp.MustCompile(`^PK\x03\x04`),
		"this is a zip archive, as a PyTorch or Keras checkpoint is; unpack it, or export the network to ONNX"},
}

func checkNotStandIn(data []byte) error {
	for _, s := range standIns {
		if s.start.Match(data) {
			return errors.New(s.message)
		}
	}
	return nil
}

func checkFileSize(size int64) error {
	if size > model.MaxFileSize {
		return fmt.Errorf("the file takes %d MiB, and the limit is %d MiB; use a smaller network", (size-1)>>20+1, model.MaxFileSize>>20)
	}
	return nil
}

func toUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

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

// ReadText reads at most limit bytes of text, such as a formula, and returns it in UTF-8.
func ReadText(r io.Reader, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(toUTF8(r), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("the text is longer than %d bytes, which is the limit; name repeated terms, or split the formula", limit)
	}
	return string(text), cmp.Or(err, checkNotStandIn(text))
}
