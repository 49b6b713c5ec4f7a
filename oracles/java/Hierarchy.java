import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Name;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** What a type inherits, and whether a missing jar hides some of that. */
final class Hierarchy {
    private record Ancestry(Set<TypeElement> types, boolean isWhole) {}

    private final Trees trees;
    private final Elements elements;
    private final Types types;
    private final Map<TypeElement, Ancestry> ancestries = new HashMap<>();
    private final Map<TypeElement, Map<Name, List<ExecutableElement>>> declared = new HashMap<>();

    Hierarchy(JavacTask task) {
        trees = Trees.instance(task);
        elements = task.getElements();
        types = task.getTypes();
    }

    /** The supertypes that {@code type} names and that were found. */
    List<TypeElement> parents(TypeElement type) {
        return written(type).stream()
                .filter(parent -> parent.getKind() == TypeKind.DECLARED)
                .map(parent -> (TypeElement) types.asElement(parent))
                .toList();
    }

    boolean isWhole(TypeElement type) {
        return ancestry(type).isWhole();
    }

    /** Whether the type and all its supertypes were found. Its arguments do not count. */
    boolean isKnown(TypeMirror type) {
        if (type == null || type.getKind() == TypeKind.ERROR) {
            return false;
        }
        if (type instanceof ArrayType array) {
            return isKnown(array.getComponentType());
        }
        TypeElement element = classOf(type);
        return element == null ? erasure(type).getKind() != TypeKind.ERROR : isWhole(element);
    }

    /** Null for a primitive, an array or a missing type. */
    TypeElement classOf(TypeMirror type) {
        TypeMirror erased = type == null ? null : erasure(type);
        return erased instanceof DeclaredType found && erased.getKind() == TypeKind.DECLARED
                ? (TypeElement) found.asElement()
                : null;
    }

    /** By spelling, since javac takes a missing type to be the same as any other. */
    boolean isSame(TypeMirror one, TypeMirror other) {
        return one != null && other != null && spelling(one).equals(spelling(other));
    }

    /** The methods of that name in {@code type} and all its supertypes. */
    List<ExecutableElement> methods(TypeElement type, Name name) {
        return ancestry(type).types().stream()
                .flatMap(ancestor -> declared(ancestor, name).stream())
                .toList();
    }

    /** The methods or constructors that share its name and its class, in the order in which they are written. */
    List<ExecutableElement> overloads(ExecutableElement method) {
        return declared((TypeElement) method.getEnclosingElement(), method.getSimpleName());
    }

    private List<ExecutableElement> declared(TypeElement type, Name name) {
        return declared.computeIfAbsent(type, this::byName).getOrDefault(name, List.of());
    }

    List<ExecutableElement> overridden(ExecutableElement method) {
        TypeElement owner = (TypeElement) method.getEnclosingElement();
        return methods(owner, method.getSimpleName()).stream()
                .filter(other -> elements.overrides(method, other, owner) && missesTheSame(method, other))
                .toList();
    }

    private boolean missesTheSame(ExecutableElement method, ExecutableElement other) {
        for (int at = 0; at < method.getParameters().size(); at++) {
            TypeMirror own = method.getParameters().get(at).asType();
            TypeMirror inherited = other.getParameters().get(at).asType();
            boolean isMissing = own.getKind() == TypeKind.ERROR || inherited.getKind() == TypeKind.ERROR;
            if (isMissing && inherited.getKind() != TypeKind.TYPEVAR && !isSame(own, inherited)) {
                return false;
            }
        }
        return true;
    }

    private String spelling(TypeMirror type) {
        TypeElement found = classOf(type);
        return found == null ? erasure(type).toString() : found.getQualifiedName().toString();
    }

    private TypeMirror erasure(TypeMirror type) {
        return type.getKind() == TypeKind.PACKAGE || type.getKind() == TypeKind.MODULE ? type : types.erasure(type);
    }

    private Ancestry ancestry(TypeElement type) {
        Ancestry known = ancestries.get(type);
        if (known != null) {
            return known;
        }
        Set<TypeElement> all = new LinkedHashSet<>(List.of(type));
        boolean isWhole = written(type).stream().noneMatch(parent -> parent.getKind() == TypeKind.ERROR);
        for (TypeElement parent : parents(type)) {
            all.addAll(ancestry(parent).types());
            isWhole &= ancestry(parent).isWhole();
        }
        ancestries.put(type, new Ancestry(all, isWhole));
        return ancestries.get(type);
    }

    private static List<TypeMirror> written(TypeElement type) {
        List<TypeMirror> parents = new ArrayList<>(List.of(type.getSuperclass()));
        parents.addAll(type.getInterfaces());
        return parents;
    }

    /** From the tree too: javac drops an overload from its class if a missing type makes it look like another. */
    private Map<Name, List<ExecutableElement>> byName(TypeElement type) {
        TreePath path = trees.getPath(type);
        Stream<Element> written = path != null && path.getLeaf() instanceof ClassTree tree
                ? tree.getMembers().stream()
                        .filter(MethodTree.class::isInstance)
                        .map(member -> trees.getElement(new TreePath(path, member)))
                : Stream.empty();
        return Stream.concat(written, type.getEnclosedElements().stream())
                .filter(ExecutableElement.class::isInstance)
                .map(ExecutableElement.class::cast)
                .distinct()
                .collect(Collectors.groupingBy(ExecutableElement::getSimpleName));
    }
}
