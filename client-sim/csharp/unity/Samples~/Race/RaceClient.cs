#nullable enable
using System.Collections.Generic;
using Lockstep.Netcode;
using UnityEngine;

/// <summary>Put this on an empty object, start a server that referees Race, press Play and hold
/// the space bar.</summary>
public sealed class RaceClient : MonoBehaviour
{
    [SerializeField] string server = "127.0.0.1:7777";

    readonly List<Transform> runners = new();
    Client<Race>? client;

    void OnEnable()
    {
        Application.runInBackground = true; // a client that is not updated loses its seat
        client = new Client<Race>(Race.Game, new ClientOptions { Server = server, RollbackFrames = 8 });
    }

    void Update()
    {
        ClientState state = client!.Update(Input.GetKey(KeyCode.Space) ? 1u : 0u);
        if (client.PredictedMatch is Race race)
            Draw(race, client.Status.Seats);
        if (state < ClientState.Ended)
            return;
        Debug.Log(state == ClientState.Ended ? $"Seat {client.Match!.Winner} wins." : client.Status.Message);
        enabled = false;
    }

    void OnDisable() => client?.Dispose();

    void Draw(Race race, int seats)
    {
        while (runners.Count < seats)
            runners.Add(GameObject.CreatePrimitive(PrimitiveType.Capsule).transform);
        for (int seat = 0; seat < seats; seat++)
            runners[seat].position = new Vector3(race.Metres[seat] / 10f - 5, 0, 2 * seat);
    }
}
