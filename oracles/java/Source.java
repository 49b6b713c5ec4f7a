import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.tools.SimpleJavaFileObject;

/** A file's text, and where names stand in it: the Tree API gives only the ends of a declaration. */
final class Source extends SimpleJavaFileObject {
    private static final Pattern COMMENT_OR_LITERAL = Pattern.compile(
            "//[^\\n]*+|/\\*.*?\\*/|\"\"\"(?:[^\\\\\"]++|\\\\.|\"(?!\"\"))*+\"\"\""
                    + "|\"(?:[^\\\\\"\\n]++|\\\\.)*+\"|'(?:[^\\\\'\\n]++|\\\\.)*+'",
            Pattern.DOTALL);
    private static final Pattern PACKAGE = Pattern.compile("\\bpackage\\s+([^;\\s]+)\\s*;");

    /** Relative to the repository. */
    final String path;
    /** The folder in which its package's folders start. */
    final Path root;
    /** The qualified name of the class that it is named after. */
    final String className;
    /** The offsets at which javac reported an error. */
    final BitSet errors = new BitSet();

    private final String text;
    /** The text with comments and literals blanked. */
    private final String code;
    private final int[] lineStarts;

    Source(Path repository, Path file) throws IOException {
        super(file.toUri(), Kind.SOURCE);
        path = repository.relativize(file).toString().replace('\\', '/');
        text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8).replaceFirst("^\uFEFF", "");
        code = COMMENT_OR_LITERAL.matcher(text).replaceAll(match -> " ".repeat(match.end() - match.start()));
        lineStarts = IntStream.rangeClosed(0, text.length())
                .filter(at -> at == 0 || text.charAt(at - 1) == '\n')
                .toArray();
        Matcher declared = PACKAGE.matcher(code);
        String packageName = declared.find() ? declared.group(1) : "";
        String stem = file.getFileName().toString().replaceFirst("\\.java$", "");
        className = packageName.isEmpty() ? stem : packageName + "." + stem;
        Path folder = file.getParent();
        boolean isInPlace = !packageName.isEmpty() && folder.endsWith(packageName.replace('.', '/'));
        root = isInPlace ? folder.resolve("../".repeat(packageName.split("\\.").length)).normalize() : folder;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    /** The offset of the first {@code name} between two offsets, or -1. */
    int first(String name, int from, int to) {
        return IntStream.range(from, to).filter(at -> isAt(name, at)).findFirst().orElse(-1);
    }

    int last(String name, int from, int to) {
        return IntStream.iterate(to - 1, at -> at >= from, at -> at - 1)
                .filter(at -> isAt(name, at))
                .findFirst()
                .orElse(-1);
    }

    boolean isAt(String name, int offset) {
        return code.startsWith(name, offset) && !isInName(offset - 1) && !isInName(offset + name.length());
    }

    private boolean isInName(int offset) {
        return offset >= 0 && offset < code.length() && Character.isJavaIdentifierPart(code.charAt(offset));
    }

    boolean hasError(int from, int to) {
        int next = errors.nextSetBit(Math.max(0, from));
        return next >= 0 && next < to;
    }

    /** A range as SCIP writes it. */
    int[] range(int from, int to) {
        int first = line(from);
        int last = line(to);
        return first == last
                ? new int[] {first, from - lineStarts[first], to - lineStarts[first]}
                : new int[] {first, from - lineStarts[first], last, to - lineStarts[last]};
    }

    private int line(int offset) {
        int found = Arrays.binarySearch(lineStarts, offset);
        return found >= 0 ? found : -found - 2;
    }
}
