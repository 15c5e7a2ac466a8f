package format

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
)

// save writes a model whose claim, true or not, is taken as proved.
func save(path string, m *model.Model) (warnings []string, err error) {
	files, warnings, err := job{ctx: context.Background(), path: path, model: m}.files()
	if err != nil {
		return nil, err
	}
	return warnings, WriteFiles(context.Background(), files...)
}

func TestFilesAreReplacedTogetherOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	first, second := filepath.Join(folder, "a"), filepath.Join(folder, "b")
	holds := func(when, want string) {
		t.Helper()
		if got := string(must(os.ReadFile(first))) + string(must(os.ReadFile(second))); got != want || len(must(os.ReadDir(folder))) != 2 {
			t.Errorf("%s: the files hold %q, and the folder has %v", when, got, must(os.ReadDir(folder)))
		}
	}
	if err := WriteFiles(t.Context(), File{first, []byte("1")}, File{second, []byte("2")}); err != nil {
		t.Fatal(err)
	}
	holds("at first", "12")

	if WriteFiles(t.Context(), File{first, []byte("3")}, File{filepath.Join(folder, "absent", "b"), nil}) == nil {
		t.Error("a missing folder is no error")
	}
	holds("after a failure", "12")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := WriteFiles(cancelled, File{first, []byte("3")}, File{second, []byte("4")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	holds("after an interrupt", "12")
}

func TestReadOnlyFilesAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	if err := os.WriteFile(path, []byte("old"), 0o444); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{CheckWritable(path), WriteFiles(t.Context(), File{path, []byte("new")})} {
		if err == nil || !strings.Contains(err.Error(), "read-only") || string(must(os.ReadFile(path))) != "old" {
			t.Errorf("got %v", err)
		}
	}
}

func TestLinksAreFollowedToFilesThatDoNotExistYet(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("sub", 0o777); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"first": "sub/second", "sub/second": "file", "loop": "loop", "lost": "absent/file"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	if err := WriteFiles(t.Context(), File{"first", []byte("new")}); err != nil {
		t.Fatal(err)
	}
	if string(must(os.ReadFile("sub/file"))) != "new" || must(os.Readlink("first")) != filepath.FromSlash("sub/second") {
		t.Error("the link was not followed")
	}
	for link, want := range map[string]string{"loop": "form a loop", "lost": "absent does not exist"} {
		if err := CheckWritable(link); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", link, err)
		}
	}
}
