import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;

/** {@code JAR}: rewrites classes for Java 5 as classes for Java 8, since a linked archive takes none without stack maps. */
void main(String[] arguments) throws IOException {
    Path jar = Path.of(arguments[0]);
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()});
            FileSystem entries = FileSystems.newFileSystem(jar);
            Stream<Path> paths = Files.walk(entries.getPath("/"))) {
        ClassFile format = ClassFile.of(
                ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
                ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(loader).cached()));
        ClassTransform version = (out, part) ->
                out.with(part instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : part);
        ClassTransform upgrade = version.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
        for (Path path : paths.filter(each -> each.toString().endsWith(".class")).toList()) {
            var type = format.parse(path);
            if (type.majorVersion() < ClassFile.JAVA_6_VERSION) {
                Files.write(path, format.transformClass(type, upgrade));
            }
        }
    }
}
