import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;

/** Hands javac the other roots' files as {@link Source} reads them: javac itself stops at a byte-order mark. */
final class SourcePath extends ForwardingJavaFileManager<JavaFileManager> {
    private final Repository repository;

    SourcePath(JavaFileManager files, Repository repository) {
        super(files);
        this.repository = repository;
    }

    @Override
    public Iterable<JavaFileObject> list(Location place, String name, Set<JavaFileObject.Kind> kinds, boolean deep)
            throws IOException {
        List<JavaFileObject> listed = new ArrayList<>();
        for (JavaFileObject file : super.list(place, name, kinds, deep)) {
            Source source = file.getKind() == JavaFileObject.Kind.SOURCE ? repository.source(file) : null;
            listed.add(source == null ? file : source);
        }
        return listed;
    }

    @Override
    public String inferBinaryName(Location place, JavaFileObject file) {
        return file instanceof Source source ? source.className : super.inferBinaryName(place, file);
    }
}
