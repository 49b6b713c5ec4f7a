import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** The messages of scip.proto that the index needs, each encoded as a field of the message that holds it. */
final class Scip {
    static final int IMPORT = 2;

    private static final int DEFINITION = 1;
    private static final int UTF16_COLUMNS = 2;

    private static final int INDEX_METADATA = 1;
    private static final int INDEX_DOCUMENTS = 2;
    private static final int METADATA_TOOL_INFO = 2;
    private static final int METADATA_PROJECT_ROOT = 3;
    private static final int TOOL_INFO_NAME = 1;
    private static final int DOCUMENT_RELATIVE_PATH = 1;
    private static final int DOCUMENT_OCCURRENCES = 2;
    private static final int DOCUMENT_SYMBOLS = 3;
    private static final int DOCUMENT_LANGUAGE = 4;
    private static final int DOCUMENT_POSITION_ENCODING = 6;
    private static final int OCCURRENCE_RANGE = 1;
    private static final int OCCURRENCE_SYMBOL = 2;
    private static final int OCCURRENCE_SYMBOL_ROLES = 3;
    private static final int OCCURRENCE_ENCLOSING_RANGE = 7;
    private static final int INFORMATION_SYMBOL = 1;
    private static final int INFORMATION_RELATIONSHIPS = 4;
    private static final int RELATIONSHIP_SYMBOL = 1;
    private static final int RELATIONSHIP_IS_IMPLEMENTATION = 3;

    private Scip() {}

    static byte[] metadata(Path root) {
        return field(
                INDEX_METADATA,
                field(METADATA_TOOL_INFO, text(TOOL_INFO_NAME, "javac")),
                text(METADATA_PROJECT_ROOT, root.toUri().toString()));
    }

    static byte[] document(String path, Collection<byte[]> occurrences, Collection<byte[]> symbols) {
        return field(
                INDEX_DOCUMENTS,
                text(DOCUMENT_RELATIVE_PATH, path),
                text(DOCUMENT_LANGUAGE, "Java"),
                number(DOCUMENT_POSITION_ENCODING, UTF16_COLUMNS),
                join(occurrences),
                join(symbols));
    }

    static byte[] occurrence(int[] range, String symbol, int roles) {
        return field(DOCUMENT_OCCURRENCES, occurrenceFields(range, symbol, roles));
    }

    static byte[] definition(int[] range, String symbol, int[] whole) {
        return field(
                DOCUMENT_OCCURRENCES,
                occurrenceFields(range, symbol, DEFINITION),
                field(OCCURRENCE_ENCLOSING_RANGE, varints(whole)));
    }

    static byte[] information(String symbol, List<String> implemented) {
        List<byte[]> relationships = implemented.stream()
                .map(other -> field(
                        INFORMATION_RELATIONSHIPS,
                        text(RELATIONSHIP_SYMBOL, other),
                        number(RELATIONSHIP_IS_IMPLEMENTATION, 1)))
                .toList();
        return field(DOCUMENT_SYMBOLS, text(INFORMATION_SYMBOL, symbol), join(relationships));
    }

    private static byte[] occurrenceFields(int[] range, String symbol, int roles) {
        return join(List.of(
                field(OCCURRENCE_RANGE, varints(range)),
                text(OCCURRENCE_SYMBOL, symbol),
                number(OCCURRENCE_SYMBOL_ROLES, roles)));
    }

    private static byte[] field(int id, byte[]... parts) {
        byte[] value = join(List.of(parts));
        return join(List.of(varints(id << 3 | 2, value.length), value));
    }

    private static byte[] text(int id, String value) {
        return field(id, value.getBytes(StandardCharsets.UTF_8));
    }

    private static byte[] number(int id, int value) {
        return varints(id << 3, value);
    }

    private static byte[] varints(int... values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int value : values) {
            for (; value >= 0x80; value >>>= 7) {
                bytes.write(value | 0x80);
            }
            bytes.write(value);
        }
        return bytes.toByteArray();
    }

    private static byte[] join(Collection<byte[]> parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        parts.forEach(bytes::writeBytes);
        return bytes.toByteArray();
    }
}
