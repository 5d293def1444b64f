//! The T3D reader, on a small level.

use jogak_import::t3d::{self, Value};

const LEVEL: &str = r#"Begin Map
   Begin Level
      Begin Actor Class=/Script/Engine.StaticMeshActor Name="문 (1)" Archetype="/Script/Engine.Actor'/Script/Engine.Default'"
         Begin Object Class=/Script/Engine.StaticMeshComponent Name="Mesh"
            Begin Object Class=Inner Name="Deep"
            End Object
         End Object
         Begin Object Name="Mesh"
            Begin Object Name="Deep"
               Old=StaticMesh'"/Game/My Props/Door.Door"'
            End Object
            New="/Script/Engine.StaticMesh'/Game/My Props/Door.Door'"
            Empty=None
            Place=(Label=NSLOCTEXT("a,b", ")"),At=(X=-1.500000,Y=2e3),List=(1,(2,3),),)
         End Object
         Begin Brush Name=Model_0
            Begin Polygon
               Vertex   -00100.000000,+00100.000000,+00000.000000
            End Polygon
            Begin Polygon
            End Polygon
         End Brush
         Tags(0)="say \"hi\"\n(\\"
         Tags(1)="b"
         bHidden=True
         CustomProperties Pin (PinName="In",LinkedTo=(Node_0 ABC,),)
      End Actor
   End Level
End Map
"#;

#[test]
fn blocks_and_values_are_read() {
    let root = t3d::parse(LEVEL.as_bytes()).unwrap();
    let actor = &root.children[0].children[0].children[0];
    assert_eq!(
        (&*actor.kind, actor.class(), &*actor.name()),
        ("Actor", "StaticMeshActor", "문 (1)")
    );
    assert_eq!(actor.get("bhidden").and_then(Value::flag), Some(true));
    assert_eq!(actor.array("Tags").map(Value::text).collect::<Vec<_>>(), ["say \"hi\"\n(\\", "b"]);
    let pin = actor.custom("Pin").next().unwrap();
    assert_eq!(
        pin.field("LinkedTo").unwrap().items().map(Value::raw).collect::<Vec<_>>(),
        ["Node_0 ABC"]
    );

    let [mesh, brush] = &actor.children[..] else { panic!("the declaration was not joined") };
    assert_eq!((mesh.class(), mesh.line, mesh.children.len()), ("StaticMeshComponent", 4, 1));
    for reference in [mesh.get("New"), mesh.child("Deep").unwrap().get("Old")].map(Option::unwrap) {
        assert_eq!(
            (reference.object_path(), reference.object_name()),
            ("/Game/My Props/Door.Door", "Door")
        );
    }
    assert_eq!(mesh.get("Empty").unwrap().object_path(), "");
    let place = mesh.get("Place").unwrap();
    let at = ["X", "Y", "Z"].map(|axis| place.field("At")?.field(axis)?.number());
    assert_eq!(at, [Some(-1.5), Some(2000.0), None]);
    assert_eq!(place.field("List").unwrap().items().count(), 2);
    assert_eq!(brush.children.len(), 2);
    assert!(brush.children[0].get("Vertex").unwrap().raw().starts_with("-00100."));
}

#[test]
fn encodings_and_line_endings_make_no_difference() {
    let clean = t3d::parse(LEVEL.as_bytes()).unwrap();
    for ending in ["\n", "\r\n", "\r", " \t\n"] {
        let text = format!("\u{feff}{}", LEVEL.replace('\n', ending));
        let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, text.into_bytes()] {
            assert_eq!(t3d::parse(&bytes).unwrap(), clean);
        }
    }
}

#[test]
fn damage_is_reported_by_line() {
    for (text, words) in [
        ("Begin Map\nBegin Actor\n", "line 2: this Actor has no End"),
        ("Begin Map\nEnd Actor", "line 2: expected the End of the Map that begins on line 1"),
        ("Begin Map\nA(0)=(B=1) C\nEnd Map", "line 2: text follows the last bracket"),
        ("Begin\u{a0}Map\nEnd Map", "line 1: a no-break space"),
        ("\u{feff}\r\n", "the text is empty"),
        ("End Map", "line 1: an End has no Begin"),
        (
            "Begin Map\r\nA=(B=\"x\",\r\nC=1)\r\nEnd Map",
            "line 2: a quote or a bracket is not closed",
        ),
        ("{ \"json\": 1 }", "line 1: expected a line that starts with Begin"),
        ("B\0e\0g\0i\0n\0", "neither UTF-8 nor UTF-16"),
        (&"Begin Object\n".repeat(100_000), "line 65: blocks are nested more than 64 deep"),
    ] {
        let message = t3d::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    for end in 1..LEVEL.len() - 1 {
        assert!(t3d::parse(&LEVEL.as_bytes()[..end]).is_err(), "cut at {end}");
    }
    assert!(t3d::open("no such.t3d").unwrap_err().to_string().contains("no such.t3d"));
}
