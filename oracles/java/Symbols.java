import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.Elements;

/** Spells elements as SCIP symbols. An overload is told by its place among its namesakes, and a copy by its root. */
final class Symbols {
    private final Trees trees;
    private final Elements elements;
    private final Repository repository;
    private final Hierarchy hierarchy;
    private final Map<Element, String> spellings = new HashMap<>();
    private final Map<Element, Optional<Source>> sources = new HashMap<>();

    Symbols(JavacTask task, Repository repository, Hierarchy hierarchy) {
        trees = Trees.instance(task);
        elements = task.getElements();
        this.repository = repository;
        this.hierarchy = hierarchy;
    }

    String of(Element element) {
        String spelling = spellings.get(element);
        if (spelling == null) {
            spelling = spell(element);
            spellings.put(element, spelling);
        }
        return spelling;
    }

    /** False if another copy of the element's class may be the one that {@code user} is built with. */
    boolean isMeant(Element element, Source user) {
        return source(element).map(copy -> repository.isMeant(copy, user)).orElse(true);
    }

    private String spell(Element element) {
        Element owner = element.getEnclosingElement();
        String name = element.getSimpleName().toString();
        if (element instanceof TypeElement type) {
            return switch (type.getNestingKind()) {
                case MEMBER -> of(owner) + escape(name) + "#";
                case TOP_LEVEL -> namespace(type) + escape(name) + "#";
                case LOCAL, ANONYMOUS -> namespace(type) + escape(elements.getBinaryName(type).toString()) + "#";
            };
        }
        if (element instanceof ExecutableElement method) {
            // What the compiler supplies stands for the class or the record component that gives rise to it.
            if (method.getKind() == ElementKind.CONSTRUCTOR && !isWritten(method)) {
                return of(owner);
            }
            if (isAccessor(method) && !isWritten(method)) {
                return of(owner) + escape(name) + ".";
            }
            int place = hierarchy.overloads(method).indexOf(method);
            return of(owner) + escape(name) + (place > 0 ? "(+" + place + ")." : "().");
        }
        boolean isField = element.getKind().isField() || element.getKind() == ElementKind.RECORD_COMPONENT;
        return isField ? of(owner) + escape(name) + "." : "local " + spellings.size();
    }

    private boolean isAccessor(ExecutableElement method) {
        return method.getEnclosingElement() instanceof TypeElement type
                && type.getRecordComponents().stream().anyMatch(component -> method.equals(component.getAccessor()));
    }

    private boolean isWritten(ExecutableElement method) {
        if (source(method).isEmpty()) {
            return true;
        }
        TreePath path = trees.getPath(method);
        return path != null && trees.getSourcePositions().getEndPosition(path.getCompilationUnit(), path.getLeaf()) > 0;
    }

    private String namespace(TypeElement type) {
        String origin = source(type).map(source -> repository.name(source.root).replace(" ", "  ")).orElse("jdk");
        String packageName = elements.getPackageOf(type).getQualifiedName().toString();
        return "javac . " + origin + " . " + (packageName.isEmpty() ? "" : packageName.replace('.', '/') + "/");
    }

    private Optional<Source> source(Element element) {
        Element outermost = element;
        while (outermost.getEnclosingElement() != null
                && outermost.getEnclosingElement().getKind() != ElementKind.PACKAGE) {
            outermost = outermost.getEnclosingElement();
        }
        return sources.computeIfAbsent(outermost, type -> Optional.ofNullable(trees.getPath(type))
                .map(path -> repository.source(path.getCompilationUnit().getSourceFile())));
    }

    private static String escape(String name) {
        return name.matches("[\\w$]+") ? name : "`" + name + "`";
    }
}
