import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;

/**
 * A repository's files, in batches that javac can compile.
 *
 * <p>No build file is read, so every source root sees all others. That misleads only where two roots define a class of
 * one name. Such a root is compiled by itself, and sees the nearest roots first.
 */
final class Repository {
    record Batch(List<Source> sources, List<Path> otherRoots) {}

    private final Path root;
    private final Map<URI, Source> sources = new HashMap<>();
    private final Map<String, List<Source>> copies = new HashMap<>();
    private final List<Batch> batches = new ArrayList<>();

    Repository(Path root) throws IOException {
        this.root = root;
        Map<Path, List<Source>> byRoot = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(this::isSource).sorted().toList()) {
                Source source = new Source(root, file);
                sources.put(source.toUri(), source);
                copies.computeIfAbsent(source.className, name -> new ArrayList<>()).add(source);
                byRoot.computeIfAbsent(source.root, folder -> new ArrayList<>()).add(source);
            }
        }
        List<Source> together = new ArrayList<>();
        List<Path> apart = new ArrayList<>();
        byRoot.forEach((folder, files) -> {
            if (files.stream().allMatch(file -> copies.get(file.className).size() == 1)) {
                together.addAll(files);
            } else {
                apart.add(folder);
                Comparator<Path> nearestFirst = Comparator.comparingInt(other -> -sharedDepth(folder, other));
                batches.add(new Batch(files, byRoot.keySet().stream().sorted(nearestFirst).toList()));
            }
        });
        if (!together.isEmpty()) {
            batches.add(new Batch(together, apart));
        }
    }

    List<Batch> batches() {
        return batches;
    }

    /** Null for a file that is not the repository's. */
    Source source(JavaFileObject file) {
        return sources.get(file.toUri());
    }

    /** Whether {@code user} surely means this copy of a class: it lies nearer than any other. */
    boolean isMeant(Source copy, Source user) {
        int depth = sharedDepth(copy.root, user.root);
        return copies.get(copy.className).stream()
                .allMatch(other -> other == copy || sharedDepth(other.root, user.root) < depth);
    }

    String name(Path sourceRoot) {
        return "/" + root.relativize(sourceRoot);
    }

    private boolean isSource(Path file) {
        String path = "/" + root.relativize(file);
        return path.endsWith(".java")
                && !path.endsWith("-info.java")
                && !path.contains("/.")
                // Tests are not scored, and without their libraries they take javac most of its time.
                && !path.contains("/src/test/")
                && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS);
    }

    private static int sharedDepth(Path one, Path other) {
        int depth = 0;
        int most = Math.min(one.getNameCount(), other.getNameCount());
        while (depth < most && one.getName(depth).equals(other.getName(depth))) {
            depth++;
        }
        return depth;
    }
}
