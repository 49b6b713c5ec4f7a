import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles each batch of a repository's files as far as binding names, and writes the index. */
final class Main {
    /** Missing jars cause errors. javac must go on past them, and report each at the name that it could not bind. */
    private static final List<String> OPTIONS = List.of(
            "-proc:none", "-implicit:none", "-nowarn", "-Xdiags:verbose", "-Xmaxerrs", "100000000",
            "-XDshould-stop.ifError=ATTR", "-XDshould-stop.ifNoError=ATTR");

    private Main() {}

    public static void main(String[] arguments) throws IOException {
        Path root = Path.of(arguments[0]).toRealPath();
        Repository repository = new Repository(root);
        if (repository.batches().isEmpty()) {
            System.err.println(root + " holds no Java file");
            System.exit(2);
        }
        ByteArrayOutputStream index = new ByteArrayOutputStream();
        index.writeBytes(Scip.metadata(root));
        int files = 0;
        int calls = 0;
        int boundCalls = 0;
        for (Repository.Batch batch : repository.batches()) {
            JavacTask task = task(batch, repository);
            List<CompilationUnitTree> units = new ArrayList<>();
            task.parse().forEach(units::add);
            task.analyze();
            Hierarchy hierarchy = new Hierarchy(task);
            Symbols symbols = new Symbols(task, repository, hierarchy);
            for (CompilationUnitTree unit : units) {
                Source source = repository.source(unit.getSourceFile());
                Document document = new Document(task, unit, source, symbols, hierarchy);
                try {
                    index.writeBytes(document.encode());
                } catch (RuntimeException | AssertionError error) {
                    // Around missing types javac leaves trees half made. One such file should not cost the others.
                    System.err.printf("left out %s: %s%n", source.path, error);
                    continue;
                }
                files++;
                calls += document.calls;
                boundCalls += document.boundCalls;
            }
        }
        Files.write(Path.of(arguments[1]), index.toByteArray());
        System.err.printf("%d files, %d of %d calls bound%n", files, boundCalls, calls);
    }

    private static JavacTask task(Repository.Batch batch, Repository repository) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
        files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of());
        files.setLocationFromPaths(StandardLocation.SOURCE_PATH, batch.otherRoots());
        DiagnosticListener<JavaFileObject> errors = diagnostic -> {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR && diagnostic.getSource() instanceof Source source) {
                source.errors.set((int) Math.max(0, diagnostic.getPosition()));
            }
        };
        SourcePath path = new SourcePath(files, repository);
        return (JavacTask) compiler.getTask(Writer.nullWriter(), path, errors, OPTIONS, null, batch.sources());
    }
}
